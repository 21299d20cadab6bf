package interp

import "iter"

// Reg holds a value for each launched lane, in the order of Wave.Lanes.
type Reg []Value

// Fill gives every lane the value.
func (r Reg) Fill(v Value) Reg {
	for i := range r {
		r[i] = v
	}
	return r
}

// Step executes one instruction for a wave.
type Step func(*Wave)

// Block is a run of steps.
type Block struct {
	Steps []Step
	// Next is where the lanes go that no step sends elsewhere; nil ends them.
	Next *Block
	// Order says which lanes go on when they have parted: those at the lowest.
	Order int
}

// Result is a value that a lane handed to the outside.
type Result struct {
	Name  string
	Value Value
}

// Wave is lanes that run a program together. A program holds its own registers, so waves that are under way at the
// same time need one each.
type Wave struct {
	// Lanes are the numbers of the launched lanes, in ascending order.
	Lanes []int
	// Exec has a bit, by number, for each lane that is running.
	Exec   uint64
	Memory *Memory
	// Group tells the workgroups of a launch apart, and Number its waves.
	Group, Number int
	// Results has a list for each of Lanes.
	Results [][]Result
	// Steps counts the instructions executed, and Limit bounds them.
	Steps, Limit int
	// OutOfRange says that a vector was indexed beyond its end.
	OutOfRange bool
	order

	// next, leaving and parked belong to the innermost call; diverged says that an outer one has lanes waiting.
	next     *Block
	leaving  bool
	parked   []parked
	diverged bool
	ended    uint64
}

type parked struct {
	at    *Block
	lanes uint64
}

// NewWave gives a wave with all of the lanes running.
func NewWave(lanes []int, m *Memory) *Wave {
	w := &Wave{Lanes: lanes, Memory: m, Results: make([][]Result, len(lanes))}
	w.Exec = w.Launched()
	return w
}

// Launched has a bit for each launched lane.
func (w *Wave) Launched() (mask uint64) {
	for _, lane := range w.Lanes {
		mask |= 1 << lane
	}
	return mask
}

// Active yields the place in a Reg and the number of each running lane.
func (w *Wave) Active() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i, lane := range w.Lanes {
			if w.Exec>>lane&1 != 0 && !yield(i, lane) {
				return
			}
		}
	}
}

// Uniform is the value of the first running lane, marked wherever another has a different one.
func (w *Wave) Uniform(r Reg) Value {
	v, first := r[0], true
	for i := range w.Active() {
		if first {
			v, first = r[i], false
		} else {
			v.Undef = v.Undef.Or(r[i].Undef)
			v = v.Unless(!v.Allows(r[i]))
		}
	}
	return v
}

// Ballot has a bit for each running lane whose value is not zero, and a second mask for those where that is open.
func (w *Wave) Ballot(r Reg) (set, open uint64) {
	for i, lane := range w.Active() {
		if !r[i].Bits.IsZero() {
			set |= 1 << lane
		}
		if !isBoolean(r[i]) {
			open |= 1 << lane
		}
	}
	return set, open
}

func isBoolean(v Value) bool { return v.Defined() && v.Bits.Len() <= 1 }

// Observe records a result of each running lane.
func (w *Wave) Observe(name string, r Reg) {
	for i := range w.Active() {
		w.Results[i] = append(w.Results[i], Result{name, r[i]})
	}
}

// Jump sends the running lanes to a block, or with nil to their end.
func (w *Wave) Jump(to *Block) { w.next, w.leaving = to, true }

// Branch sends some of the running lanes to a block; the others go on.
func (w *Wave) Branch(lanes uint64, to *Block) {
	switch lanes {
	case 0:
	case w.Exec:
		w.Jump(to)
	default:
		w.park(to, lanes)
		w.Exec &^= lanes
	}
}

// End stops some of the running lanes for good, whatever calls they are in.
func (w *Wave) End(lanes uint64) {
	w.ended |= lanes
	w.Exec &^= lanes
	if w.Exec == 0 {
		w.Jump(nil)
	}
}

// Ended has a bit for each lane that End has stopped.
func (w *Wave) Ended() uint64 { return w.ended }

// Require halts the program that defines the allowed results, if it has reached undefined behaviour. The other one
// goes on with its concrete bits.
func (w *Wave) Require(ok bool, what string) {
	if !ok && w.Memory.Leads() {
		Halt(Undefined, "%s", what)
	}
}

func (w *Wave) park(at *Block, lanes uint64) {
	for i := range w.parked {
		if w.parked[i].at == at {
			w.parked[i].lanes |= lanes
			return
		}
	}
	w.parked = append(w.parked, parked{at, lanes})
}

// Run executes from a block until all lanes have ended. Afterwards the launched lanes are running again.
func (w *Wave) Run(entry *Block) {
	w.run(entry)
	w.Exec = w.Launched()
}

func (w *Wave) run(entry *Block) {
	for b := entry; b != nil; b = w.rejoin() {
		w.next, w.leaving = b.Next, false
		for _, step := range b.Steps {
			step(w)
			if w.leaving {
				break
			}
		}
		w.Steps += len(b.Steps) + 1
		if w.Steps > w.Limit {
			Halt(Endless, "it does not end in time")
		}
	}
}

// call runs a function for the running lanes, which then go on together.
func (w *Wave) call(entry *Block) {
	exec := w.Exec
	next, waiting := w.next, w.parked
	diverged := w.diverged
	w.parked, w.diverged = nil, w.apart()
	w.run(entry)
	w.next, w.parked = next, waiting
	w.leaving, w.diverged = false, diverged
	w.Exec = exec &^ w.ended
}

// apart reports whether some lanes wait at another place.
func (w *Wave) apart() bool { return w.diverged || len(w.parked) > 0 }

// rejoin picks the block to run next, and all the lanes that wait there.
func (w *Wave) rejoin() *Block {
	if len(w.parked) == 0 {
		return w.next
	}
	if w.next != nil {
		w.park(w.next, w.Exec)
	}
	first := 0
	for i, p := range w.parked {
		if p.at.Order < w.parked[first].at.Order {
			first = i
		}
	}
	p := w.parked[first]
	w.parked = append(w.parked[:first], w.parked[first+1:]...)
	w.Exec = p.lanes
	return p.at
}
