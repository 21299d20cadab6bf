package verify

import "github.com/litrun/litrun/backend/internal/ir"

func (v *verifier) attachment(in *ir.Instr, attached ir.Attachment) {
	node := attached.Node
	switch attached.Kind {
	case "range":
		if v.require(in.Op == ir.OpLoad || in.Call != nil, "Ranges are only for loads, calls and invokes!") {
			v.ranges(node, in.Ty.Scalar())
		}
	case "nonnull":
		v.require(in.Ty.IsPointer(), "nonnull applies only to pointer types")
	case "dereferenceable", "dereferenceable_or_null":
		v.require(in.Ty.IsPointer(), "dereferenceable, dereferenceable_or_null apply only to pointer types")
	case "align":
		c := node.Const(0)
		v.require(in.Ty.IsPointer(), "align applies only to pointer types")
		v.require(c != nil && isPowerOfTwo(c.Bits), "align metadata value must be a power of 2!")
	case "fpmath":
		c := node.Const(0)
		v.require(isFloats(in.Ty), "fpmath requires a floating point result!")
		if v.require(c != nil && c.Ty == ir.Float, "fpmath accuracy must have float type") {
			v.require(c.Float64() > 0, "fpmath accuracy not a positive number!")
		}
	case "prof":
		if len(node.Ops) == 0 || node.Ops[0] != ir.MDString("branch_weights") {
			return
		}
		weights := len(node.Ops) - 1
		if weights > 0 && node.Ops[1] == ir.MDString("expected") {
			weights--
		}
		v.require(in.Op != ir.OpBr && in.Op != ir.OpSwitch || weights == len(in.Blocks), "Wrong number of operands")
	}
}

// ranges checks a list of half-open intervals, each of which may wrap around.
func (v *verifier) ranges(node *ir.MDNode, t *ir.Type) {
	if !v.require(len(node.Ops) > 0 && len(node.Ops)%2 == 0, "Unfinished range!") {
		return
	}
	var lastLow, lastHigh *ir.Const
	for i := 0; i < len(node.Ops); i += 2 {
		low, high := node.Const(i), node.Const(i+1)
		if !v.require(low != nil && high != nil && low.Ty == t && high.Ty == t && t.IsInt(),
			"Range types must match instruction type!") ||
			!v.require(low != high, "The upper and lower limits cannot be the same value") {
			return
		}
		if i > 0 && t.Bits <= 64 {
			contains := func(from, to, x *ir.Const) bool {
				unused := 64 - t.Bits
				return (x.Bits-from.Bits)<<unused < (to.Bits-from.Bits)<<unused
			}
			switch {
			case contains(lastLow, lastHigh, low) || contains(low, high, lastLow):
				v.failf("Intervals are overlapping")
			case low.Int64() <= lastLow.Int64():
				v.failf("Intervals are not in order")
			case low == lastHigh || high == lastLow:
				v.failf("Intervals are contiguous")
			}
		}
		lastLow, lastHigh = low, high
	}
}
