package live

import (
	"math/bits"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A lane is 32 bits of a register, or 16 in a function that keeps halves apart. A set of lanes is a uint32.

// MaxLanes is the most lanes that a register may have.
const MaxLanes = 32

// laneShift is the logarithm of a lane's bits.
func laneShift(f *mir.Function) int {
	if f.Is(mir.HalvesApart) {
		return 4
	}
	return 5
}

// LaneBits is the width of a lane.
func LaneBits(f *mir.Function) int { return 1 << laneShift(f) }

// LanesIn counts the lanes that so many bits touch.
func LanesIn(f *mir.Function, width int) int { return (width + LaneBits(f) - 1) >> laneShift(f) }

// NumLanes counts the lanes of a virtual register.
func NumLanes(f *mir.Function, r mir.Reg) int { return LanesIn(f, f.Class(r).Bits) }

// FirstLane is the lane in which a part begins.
func FirstLane(f *mir.Function, sub target.SubReg) int { return sub.Offset() >> laneShift(f) }

// Lanes gives a bit for each lane of a part of a register that has n.
func Lanes(f *mir.Function, sub target.SubReg, n int) uint32 {
	if sub == 0 {
		return 1<<n - 1
	}
	return (1<<LanesIn(f, sub.Bits()) - 1) << FirstLane(f, sub)
}

// Needed gives the lanes that an operand writes, or has use for, of a register that has n.
func Needed(f *mir.Function, o *mir.Operand, n int) uint32 {
	lanes := Lanes(f, o.Sub, n)
	return lanes &^ (o.Unread() << bits.TrailingZeros32(lanes))
}

// KeepsRest reports whether a result is less than a lane, and so needs what the rest of the lane holds.
func KeepsRest(f *mir.Function, def *mir.Operand) bool {
	return def.Sub != 0 && def.Sub.Bits() < LaneBits(f) && !def.Is(mir.Undef)
}
