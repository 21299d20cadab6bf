package interp

import (
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

type number = apint.Int

// Whole makes a rule whose result is undefined if any bit of an operand is.
func Whole(f func(a, b, c apint.Int) apint.Int) Rule {
	return func(e *Element) Value {
		return Known(f(e.A.Bits, e.B.Bits, e.C.Bits).ZExt(e.Width)).Unless(!e.Defined())
	}
}

// exactly computes f on a and b without overflow, and reports whether that fits their width.
func exactly(f func(a, b number) number, a, b number, signed bool) (wide number, fits bool) {
	width := a.Bits()
	extend := number.ZExt
	if signed {
		extend = number.SExt
	}
	wide = f(extend(a, 2*width+2), extend(b, 2*width+2))
	return wide, extend(wide.ZExt(width), 2*width+2).Eq(wide)
}

func overflows(f func(a, b number) number, a, b number, signed bool) bool {
	// Operands of 32 bits are the usual case, and need no wider arithmetic than the machine's.
	width := a.Bits()
	switch {
	case width <= 64 && signed && min(a.SignBits(), b.SignBits()) > width-32:
		return f(a.SExt(64), b.SExt(64)).SignBits() <= 64-width
	case width <= 32 && !signed:
		return f(a.ZExt(64), b.ZExt(64)).Len() > width
	case width == 64 && !signed && max(a.Len(), b.Len()) < 32:
		return f(a, b).Negative()
	}
	_, fits := exactly(f, a, b, signed)
	return !fits
}

func (e *Element) wraps(f func(a, b number) number, b number) bool {
	return e.Has(mir.NoUnsignedWrap) && overflows(f, e.A.Bits, b, false) ||
		e.Has(mir.NoSignedWrap) && overflows(f, e.A.Bits, b, true)
}

// carrying is for the operations in which an undefined bit only reaches those above it.
func carrying(f func(a, b number) number) Rule {
	return func(e *Element) Value {
		b := e.B.Extend(e.Width, true)
		v := Known(f(e.A.Bits, b.Bits))
		if open := e.A.Undef.Or(b.Undef); !open.IsZero() {
			v.Undef = apint.Ones(e.Width).Shl(open.TrailingZeros())
		}
		return v.PoisonIf(e.Has(mir.NoUnsignedWrap|mir.NoSignedWrap) && (!e.Defined() || e.wraps(f, b.Bits)))
	}
}

// flagged gives the result and whether it overflowed. A third operand is a carry, which f applies as well.
func flagged(f func(a, b number) number, signed bool) Rule {
	return func(e *Element) Value {
		wide, fits := exactly(func(a, b number) number {
			if len(e.In) > 2 && e.C.Bits.Test(0) {
				b = b.Plus(1)
			}
			return f(a, b)
		}, e.A.Bits, e.B.Bits, signed)
		loose := !e.Defined() || !isBoolean(e.C)
		e.Second = Bool(!fits).Unless(loose)
		return Known(wide.ZExt(e.Width)).Unless(loose)
	}
}

func limit(width int, signed, low bool) number {
	switch {
	case signed && low:
		return apint.Bit(width, width-1)
	case signed:
		return apint.Bit(width, width-1).Not()
	case low:
		return apint.New(width, 0)
	}
	return apint.Ones(width)
}

func saturating(f func(a, b number) number, signed bool) Rule {
	return Whole(func(a, b, _ number) number {
		wide, fits := exactly(f, a, b, signed)
		if fits {
			return wide
		}
		return limit(a.Bits(), signed, wide.Negative())
	})
}

func highProduct(signed bool) Rule {
	return Whole(func(a, b, _ number) number {
		wide, _ := exactly(number.Mul, a, b, signed)
		return wide.LShr(a.Bits())
	})
}

func dividing(quotient, remainder func(a, b number) number, signed, wantsRemainder bool) Rule {
	return func(e *Element) Value {
		a, b := e.A.Bits, e.B.Bits
		if b.IsZero() || signed && b.IsOnes() && a.Eq(limit(e.Width, true, true)) {
			e.Second = Word(e.Width, 0).PoisonIf(true)
			return Known(a).PoisonIf(true)
		}
		e.Second = Known(remainder(a, b)).PoisonIf(!e.Defined())
		if wantsRemainder {
			return e.Second
		}
		return Known(quotient(a, b)).PoisonIf(!e.Defined() || e.Has(mir.Exact) && !e.Second.Bits.IsZero())
	}
}

// amount is a shift's, wrapped as hardware does, and whether it is in range.
func amount(v Value, width int) (n int, ok bool) {
	return int(v.Uint() % uint64(width)), v.Defined() && v.Bits.Limited(width) < width
}

func shifting(f func(number, int) number, left bool) Rule {
	return func(e *Element) Value {
		n, ok := amount(e.B, e.Width)
		v := Value{Bits: f(e.A.Bits, n), Undef: f(e.A.Undef, n)}
		if left {
			ok = ok && (!e.Has(mir.NoUnsignedWrap) || v.Bits.LShr(n).Eq(e.A.Bits)) &&
				(!e.Has(mir.NoSignedWrap) || v.Bits.AShr(n).Eq(e.A.Bits))
		} else if e.Has(mir.Exact) {
			ok = ok && v.Bits.Shl(n).Eq(e.A.Bits)
		}
		return v.PoisonIf(!ok)
	}
}

func saturatingShift(back func(number, int) number, signed bool) Rule {
	return func(e *Element) Value {
		n, ok := amount(e.B, e.Width)
		x := e.A.Bits.Shl(n)
		if !back(x, n).Eq(e.A.Bits) {
			x = limit(e.Width, signed, signed && e.A.Bits.Negative())
		}
		return Known(x).Unless(!e.Defined()).PoisonIf(!ok)
	}
}

func funnel(high, low, by Value, left bool) Value {
	width := high.Width()
	wide := max(by.Width(), 32)
	n := int(by.Bits.ZExt(wide).URem(apint.New(wide, int64(width))).Uint64())
	if left {
		n = width - n
	}
	if width&(width-1) == 0 {
		by.Undef = by.Undef.And(apint.New(by.Width(), int64(width-1)))
	}
	return Concat(low, high).Slice(n, width).Unless(!by.Defined())
}

func field(signed bool) Rule {
	return func(e *Element) Value {
		offset, width := e.B.Bits.Limited(e.Width), e.C.Bits.Limited(e.Width+1)
		if width == 0 || offset+width > e.Width {
			return Word(e.Width, 0).PoisonIf(true)
		}
		return e.A.Slice(offset, width).Extend(e.Width, signed).Unless(!e.B.Defined() || !e.C.Defined())
	}
}

func choosing(p mir.Predicate) Rule {
	return Whole(func(a, b, _ number) number {
		if p.Holds(a, b) {
			return a
		}
		return b
	})
}

func counting(f func(number) int, zeroIsPoison bool) Rule {
	return func(e *Element) Value {
		if zeroIsPoison && e.A.Bits.IsZero() {
			return Junk(e.Width).PoisonIf(true)
		}
		return Word(e.Width, uint64(f(e.A.Bits))).Unless(!e.Defined())
	}
}

func threeWay(less mir.Predicate) Rule {
	return func(e *Element) Value {
		order := int64(Bool(less.Holds(e.B.Bits, e.A.Bits)).Uint()) -
			int64(Bool(less.Holds(e.A.Bits, e.B.Bits)).Uint())
		return Known(apint.New(e.Width, order)).Unless(!e.Defined())
	}
}

func distance(less mir.Predicate) Rule {
	return Whole(func(a, b, _ number) number {
		if less.Holds(a, b) {
			return b.Sub(a)
		}
		return a.Sub(b)
	})
}

func reversing(group int) Rule {
	return func(e *Element) Value { return Value{Bits: e.A.Bits.Reverse(group), Undef: e.A.Undef.Reverse(group)} }
}

func and(a, b Value) Value {
	return Value{Bits: a.Bits.And(b.Bits), Undef: a.Undef.Or(b.Undef).And(a.Bits.Or(a.Undef)).And(b.Bits.Or(b.Undef))}
}

func not(v Value) Value { return Value{Bits: v.Bits.Not(), Undef: v.Undef} }

func zeroExtend(e *Element) Value { return e.A.Extend(e.Width, false) }

// asserted is for a promise that the operand is the extension of its low bits. Undefined bits keep the promise.
func asserted(signed bool) Rule {
	return func(e *Element) Value {
		if v := e.A.Slice(0, e.Imm(1)).Extend(e.Width, signed); e.A.Allows(v) {
			return Value{Bits: v.Bits, Undef: e.A.Undef}
		}
		return e.A.PoisonIf(true)
	}
}

var integerRules = map[op.Code]Rule{
	op.G_ADD: carrying(number.Add), op.G_SUB: carrying(number.Sub), op.G_MUL: carrying(number.Mul),
	op.G_PTR_ADD: carrying(number.Add),
	op.G_UMULH:   highProduct(false), op.G_SMULH: highProduct(true),

	op.G_UADDO: flagged(number.Add, false), op.G_SADDO: flagged(number.Add, true),
	op.G_UADDE: flagged(number.Add, false), op.G_SADDE: flagged(number.Add, true),
	op.G_USUBO: flagged(number.Sub, false), op.G_SSUBO: flagged(number.Sub, true),
	op.G_USUBE: flagged(number.Sub, false), op.G_SSUBE: flagged(number.Sub, true),
	op.G_UMULO: flagged(number.Mul, false), op.G_SMULO: flagged(number.Mul, true),

	op.G_UADDSAT: saturating(number.Add, false), op.G_SADDSAT: saturating(number.Add, true),
	op.G_USUBSAT: saturating(number.Sub, false), op.G_SSUBSAT: saturating(number.Sub, true),
	op.G_USHLSAT: saturatingShift(number.LShr, false), op.G_SSHLSAT: saturatingShift(number.AShr, true),

	op.G_UDIV:    dividing(number.UDiv, number.URem, false, false),
	op.G_SDIV:    dividing(number.SDiv, number.SRem, true, false),
	op.G_UREM:    dividing(number.UDiv, number.URem, false, true),
	op.G_SREM:    dividing(number.SDiv, number.SRem, true, true),
	op.G_UDIVREM: dividing(number.UDiv, number.URem, false, false),
	op.G_SDIVREM: dividing(number.SDiv, number.SRem, true, false),

	op.G_AND:     func(e *Element) Value { return and(e.A, e.B) },
	op.G_PTRMASK: func(e *Element) Value { return and(e.A, e.B.Extend(e.Width, false)).Unless(e.B.Width() != e.Width) },
	op.G_OR: func(e *Element) Value {
		return not(and(not(e.A), not(e.B))).
			PoisonIf(e.Has(mir.Disjoint) && (!e.Defined() || !e.A.Bits.And(e.B.Bits).IsZero()))
	},
	op.G_XOR: func(e *Element) Value { return Value{Bits: e.A.Bits.Xor(e.B.Bits), Undef: e.A.Undef.Or(e.B.Undef)} },

	op.G_SHL: shifting(number.Shl, true), op.G_LSHR: shifting(number.LShr, false),
	op.G_ASHR: shifting(number.AShr, false),
	op.G_FSHL: func(e *Element) Value { return funnel(e.A, e.B, e.C, true) },
	op.G_FSHR: func(e *Element) Value { return funnel(e.A, e.B, e.C, false) },
	op.G_ROTL: func(e *Element) Value { return funnel(e.A, e.A, e.B, true) },
	op.G_ROTR: func(e *Element) Value { return funnel(e.A, e.A, e.B, false) },
	op.G_UBFX: field(false), op.G_SBFX: field(true),

	op.G_SMIN: choosing(mir.IntSLT), op.G_SMAX: choosing(mir.IntSGT), op.G_UMIN: choosing(mir.IntULT),
	op.G_UMAX: choosing(mir.IntUGT),
	op.G_SCMP: threeWay(mir.IntSLT), op.G_UCMP: threeWay(mir.IntULT), op.G_ABDS: distance(mir.IntSLT),
	op.G_ABDU: distance(mir.IntULT),
	op.G_ABS: func(e *Element) Value {
		x := e.A.Bits.Abs()
		return Known(x).Unless(!e.Defined()).PoisonIf(x.Negative() && !e.B.Bits.IsZero())
	},
	op.G_ICMP: func(e *Element) Value {
		v := Bool(e.Pred.Holds(e.A.Bits, e.B.Bits)).Unless(!e.Defined()).Extend(e.Width, false)
		return v.PoisonIf(e.Has(mir.SameSign) && e.A.Bits.Negative() != e.B.Bits.Negative())
	},
	op.G_SELECT: func(e *Element) Value {
		v := e.B
		if e.A.Bits.IsZero() {
			v = e.C
		}
		return e.eitherZero(v).Unless(!isBoolean(e.A)).PoisonIf(e.A.Poison || e.breaksPromise(v, e.Dst[0]))
	},

	op.G_CTLZ: counting(number.LeadingZeros, false), op.G_CTLZ_ZERO_UNDEF: counting(number.LeadingZeros, true),
	op.G_CTTZ: counting(number.TrailingZeros, false), op.G_CTTZ_ZERO_UNDEF: counting(number.TrailingZeros, true),
	op.G_CTPOP: counting(number.PopCount, false), op.G_BSWAP: reversing(8), op.G_BITREVERSE: reversing(1),

	op.G_PTRTOINT: zeroExtend, op.G_INTTOPTR: zeroExtend,
	op.G_ZEXT:   func(e *Element) Value { return zeroExtend(e).PoisonIf(e.Has(mir.NonNeg) && e.A.Bits.Negative()) },
	op.G_SEXT:   func(e *Element) Value { return e.A.Extend(e.Width, true) },
	op.G_ANYEXT: func(e *Element) Value { return e.A.Resize(e.Width) },
	op.G_TRUNC: func(e *Element) Value {
		v := e.A.Slice(0, e.Width)
		loses := func(signed bool) bool { return !v.Extend(e.A.Width(), signed).Bits.Eq(e.A.Bits) }
		return v.PoisonIf(e.Has(mir.NoUnsignedWrap) && loses(false) || e.Has(mir.NoSignedWrap) && loses(true))
	},
	op.G_SEXT_INREG:  func(e *Element) Value { return e.A.Slice(0, e.Imm(1)).Extend(e.Width, true) },
	op.G_ASSERT_ZEXT: asserted(false), op.G_ASSERT_SEXT: asserted(true),
	op.G_ASSERT_ALIGN: func(e *Element) Value { return e.A.PoisonIf(e.A.Uint()%e.B.Uint() != 0) },
	// A frozen value may be any one, so its marks stay.
	op.G_FREEZE: func(e *Element) Value { return Value{Bits: e.A.Bits, Undef: e.A.Undef} },
}
