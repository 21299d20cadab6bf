package waitcnt

import "github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"

// A counter counts the outstanding operations of some kinds. Before GFX12, loads also counts samples and ray queries,
// and shared also counts scalar loads and messages; before GFX10, loads also counts stores.
type counter uint8

const (
	loads counter = iota
	shared
	exports
	stores
	samples
	rays
	scalars
	numCounters
)

// none is the count of a wait that waits for nothing.
const none = 1 << 16

// wait gives, for each counter, how many operations may stay outstanding.
type wait [numCounters]int32

var noWait = wait{none, none, none, none, none, none, none}

// isNone is w == noWait, without a call. No count is above none.
func (w *wait) isNone() bool {
	return min(w[loads], w[shared], w[exports], w[stores], w[samples], w[rays], w[scalars]) == none
}

func (w *wait) tighten(other wait) {
	for c := range w {
		w[c] = min(w[c], other[c])
	}
}

// events is a set of kinds of operation. Those of one kind finish in order, but for scalar loads.
type events uint16

const (
	vectorAccess events = 1 << iota
	localAccess
	regionAccess
	message
	scalarAccess
	colourExport
	positionExport
	parameterExport
	// regionData and storeData are the reading of data for GDS, and on GFX6 for any store.
	regionData
	storeData
	// directLoad is a load from LDS that counts as an export does.
	directLoad
	scratchWrite
)

// tally is the state of one counter. Operations are numbered as they start; all up to done have finished.
type tally struct {
	done, started int32
	pending       events
	// flat is the last operation that may have gone either to memory or to LDS.
	flat int32
	// region is the last access to GDS.
	region int32
}

// board is what is outstanding at one point of the code.
type board struct {
	tallies [numCounters]tally
	// slots has an entry for each register slot that some operation has concerned, as inserter.entries places them.
	slots []slotState
}

type slotState struct {
	// last is the operation of each counter that the slot must wait for.
	last [numCounters]int32
	// writers is the set of vector memory counters, as on GFX12, whose operations are still to write it.
	writers uint8
}

func (b *board) copyFrom(other *board) {
	b.tallies, b.slots = other.tallies, append(b.slots[:0], other.slots...)
}

func (b *board) grow(slots int) {
	for len(b.slots) < slots {
		b.slots = append(b.slots, slotState{})
	}
}

func (t *tally) outOfOrder() bool { return t.pending&scalarAccess != 0 || t.pending&(t.pending-1) != 0 }

func (b *board) apply(w *wait) {
	for c := range b.tallies {
		switch t := &b.tallies[c]; {
		case w[c] == 0:
			t.done, t.pending = t.started, 0
		case w[c] != none && !t.outOfOrder():
			t.done = max(t.done, t.started-w[c])
		}
	}
}

// simplify drops the counts that are reached already.
func (b *board) simplify(w *wait) {
	for c := range b.tallies {
		if t := &b.tallies[c]; w[c] >= t.started-t.done {
			w[c] = none
		}
	}
}

// merge adds what is outstanding on another path, and reports whether that was anything new.
func (b *board) merge(other *board) (changed bool) {
	b.grow(len(other.slots))
	for c := range b.tallies {
		mine, theirs := &b.tallies[c], &other.tallies[c]
		started := mine.done + max(mine.started-mine.done, theirs.started-theirs.done)
		// Both paths are renumbered to end at the same operation.
		join := func(number *int32, their int32) {
			if *number <= mine.done {
				*number = 0
			} else {
				*number += started - mine.started
			}
			if shifted := their + started - theirs.started; their > theirs.done && shifted > *number {
				*number, changed = shifted, true
			}
		}
		join(&mine.flat, theirs.flat)
		join(&mine.region, theirs.region)
		// With nothing outstanding, all numbers are and stay below done.
		for i := 0; started > mine.done && i < len(b.slots); i++ {
			var their int32
			if i < len(other.slots) {
				their = other.slots[i].last[c]
			}
			join(&b.slots[i].last[c], their)
		}
		changed = changed || theirs.pending&^mine.pending != 0
		mine.started, mine.pending = started, mine.pending|theirs.pending
	}
	for i := range other.slots {
		kinds := other.slots[i].writers
		changed = changed || kinds&^b.slots[i].writers != 0
		b.slots[i].writers |= kinds
	}
	return changed
}

func isVectorSlot(slot int) bool { return slot >= isa.FirstVGPRSlot }
