package emulate

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/interp"
)

const (
	// These bound the lanes whose inputs a counterexample lists, and the memory contents.
	maxLanesShown, maxDrawnShown = 4, 8
)

// describe spells the launch, the lanes that differ, and what those were given.
func (t *trial) describe(d *interp.Difference, memory *interp.Memory) string {
	var lines []string
	if t.isKernel() && t.launched {
		size := t.grid.size
		line := fmt.Sprintf("%dx%dx%d work-items in workgroup", size[0], size[1], size[2])
		for _, g := range t.grid.groups {
			line += fmt.Sprintf(" (%d,%d,%d)", g[0], g[1], g[2])
		}
		lines = append(lines, line)
	}
	lanes, verb := d.Lanes, "wrong in "
	if lanes == nil {
		verb = "run on "
		for number, w := range t.grid.waves {
			for _, lane := range w.lanes {
				lanes = append(lanes, interp.Lane{Wave: number, Lane: lane})
			}
		}
	}
	if d.Lanes != nil || len(t.grid.waves) == 1 {
		lines = append(lines, verb+t.spellLanes(lanes))
	}
	lines = append(lines, t.spellInputs(0, true))
	shown := lanes[:min(len(lanes), maxLanesShown)]
	for _, lane := range shown {
		if values := t.spellInputs(slices.Index(t.grid.waves[lane.Wave].lanes, lane.Lane), false); values != "" {
			lines = append(lines, fmt.Sprintf("lane %d: %s", lane.Lane, values))
		}
	}
	lines = append(lines, t.spellMemory(memory, shown[0]))
	return strings.Join(slices.DeleteFunc(lines, func(s string) bool { return s == "" }), "\n")
}

func (t *trial) spellInputs(place int, uniform bool) string {
	var values []string
	for _, in := range t.inputs {
		if in.uniform == uniform && place >= 0 {
			values = append(values, in.name+" = "+in.values[place].Spell(in.t))
		}
	}
	return strings.Join(values, ", ")
}

// spellMemory lists what was found in memory by one lane, or else by the others.
func (t *trial) spellMemory(memory *interp.Memory, lane interp.Lane) string {
	var own, others []string
	for _, d := range memory.Drawn {
		to := &others
		if d.Wave == lane.Wave && d.Lane == lane.Lane {
			to = &own
		}
		if len(*to) <= maxDrawnShown {
			*to = append(*to, t.Spell(d.At)+" = "+d.Value.Spell(d.Type))
		}
	}
	all := own
	if all == nil {
		all = others
	}
	if len(all) > maxDrawnShown {
		all = append(all[:maxDrawnShown], "...")
	}
	return strings.Join(all, "; ")
}

// spellLanes gives ranges, wave by wave: "lanes 4-63 of wave 0, lane 7 of wave 1".
func (t *trial) spellLanes(lanes []interp.Lane) string {
	masks := make([]uint64, len(t.grid.waves))
	for _, lane := range lanes {
		masks[lane.Wave] |= 1 << lane.Lane
	}
	var parts []string
	for number, mask := range masks {
		if mask == 0 {
			continue
		}
		text := "lanes "
		if bits.OnesCount64(mask) == 1 {
			text = "lane "
		}
		var ranges []string
		for mask != 0 {
			first := bits.TrailingZeros64(mask)
			n := bits.TrailingZeros64(^(mask >> first))
			mask &^= (1<<n - 1) << first
			if n == 1 {
				ranges = append(ranges, strconv.Itoa(first))
			} else {
				ranges = append(ranges, fmt.Sprintf("%d-%d", first, first+n-1))
			}
		}
		text += strings.Join(ranges, ",")
		if w := t.grid.waves[number]; t.launched && t.isKernel() && (len(masks) > 1 || w.index > 0) {
			text += fmt.Sprintf(" of wave %d", w.index)
			if w.group > 0 {
				text += " of the second workgroup"
			}
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}
