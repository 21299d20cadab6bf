package iropt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// A division of 64 bits takes several times as long as one of 32, and its operands mostly fit 32. So it gets a test:
//
//	q = sdiv x, y    =>    if (x | y) >> 32 == 0 { q = zext(udiv(trunc x, trunc y)) } else { q = sdiv x, y }

const shortBits = 32

// A division is what a quotient and its remainder have in common.
type division struct {
	signed bool
	x, y   ir.Value
}

// divided holds the two results of a division.
type divided struct{ quotient, remainder ir.Value }

// BypassWideDivisions gives each division of 64 bits a quick way for small operands.
func BypassWideDivisions(f *ir.Function) {
	if !f.Any(ir.Divisions, isWideDivision) {
		return
	}
	replaced := map[ir.Value]ir.Value{}
	for _, b := range slices.Clone(f.Blocks) {
		if !slices.ContainsFunc(b.Instrs, isWideDivision) {
			continue
		}
		wanted := map[division]divided{}
		divisions := slices.DeleteFunc(slices.Clone(b.Instrs), func(in *ir.Instr) bool { return !isWideDivision(in) })
		for _, in := range divisions {
			results := wanted[divisionOf(in)]
			*results.of(in) = in
			wanted[divisionOf(in)] = results
		}
		done := map[division]divided{}
		for _, in := range divisions {
			d := divisionOf(in)
			results, known := done[d]
			if !known {
				results = d.bypass(in, wanted[d])
				done[d] = results
			}
			if v := *results.of(in); v != nil {
				replaced[in] = v
			}
		}
	}
	f.Replace(replaced)
}

func isWideDivision(in *ir.Instr) bool {
	return in.Op >= ir.OpUDiv && in.Op <= ir.OpSRem && in.Ty == ir.I64
}

func divisionOf(in *ir.Instr) division {
	return division{signed: in.Op == ir.OpSDiv || in.Op == ir.OpSRem, x: in.Args[0], y: in.Args[1]}
}

// of gives the result that an instruction asks for.
func (r *divided) of(in *ir.Instr) *ir.Value {
	if in.Op == ir.OpUDiv || in.Op == ir.OpSDiv {
		return &r.quotient
	}
	return &r.remainder
}

// looksLong reports whether v is, or is likely to be, too wide: hashes are made by xor and by large factors.
func looksLong(v ir.Value, seen map[ir.Value]bool) bool {
	const mostPhis = 16
	if UnsignedBits(v) <= shortBits {
		return false
	}
	in, _ := v.(*ir.Instr)
	if in == nil {
		_, constant := Splat(v)
		return constant
	}
	switch in.Op {
	case ir.OpXor:
		return true
	case ir.OpOr:
		k, constant := Splat(in.Args[1])
		return constant && k.Len() > shortBits
	case ir.OpMul:
		_, constant := Splat(in.Args[1])
		return constant && SignedBits(in.Args[1]) > shortBits
	case ir.OpPhi:
		if seen[in] || len(seen) >= mostPhis {
			return seen[in]
		}
		seen[in] = true
		return !slices.ContainsFunc(in.Args, func(v ir.Value) bool { return !ir.IsUndef(v) && !looksLong(v, seen) })
	}
	return false
}

// compute builds those results that are wanted.
func (d division) compute(b *ir.Builder, wanted divided) (r divided) {
	divide, remain := ir.OpUDiv, ir.OpURem
	if d.signed {
		divide, remain = ir.OpSDiv, ir.OpSRem
	}
	if wanted.quotient != nil {
		r.quotient = b.Binary(divide, d.x, d.y)
	}
	if wanted.remainder != nil {
		r.remainder = b.Binary(remain, d.x, d.y)
	}
	return r
}

// computeShort is compute for operands that are known to be small.
func (d division) computeShort(b *ir.Builder, wanted divided) divided {
	r := d.compute(b, wanted)
	for _, v := range []*ir.Value{&r.quotient, &r.remainder} {
		if *v != nil {
			*v = b.Cast(ir.OpZExt, ir.I64, *v)
		}
	}
	return r
}

// bypass builds the division before in, and gives no results if it is better left as it is.
func (d division) bypass(in *ir.Instr, wanted divided) divided {
	if looksLong(d.x, map[ir.Value]bool{}) || looksLong(d.y, map[ir.Value]bool{}) {
		return divided{}
	}
	narrow := func(b *ir.Builder, v ir.Value) ir.Value { return b.Resize(ir.OpZExt, ir.I32, v) }
	long := slices.DeleteFunc([]ir.Value{d.x, d.y}, func(v ir.Value) bool { return UnsignedBits(v) <= shortBits })
	if len(long) == 0 {
		b := ir.Before(in)
		return division{x: narrow(b, d.x), y: narrow(b, d.y)}.computeShort(b, wanted)
	}
	if _, constant := Splat(d.y); constant {
		return divided{} // it becomes a product
	}
	head := in.Block
	join := head.Func.SplitBefore(in, "")
	quick := head.Func.NewBlock("", join)
	b := ir.AtEnd(quick)
	short := division{y: narrow(b, d.y), x: narrow(b, d.x)}.computeShort(b, wanted)
	b.Branch(nil, join)

	other, otherwise := head, divided{quotient: b.Zero(ir.I64), remainder: d.x}
	test := ir.AtEnd(head)
	if !d.signed && long[0] != d.x {
		// A divisor that is long is larger than this dividend.
		test.Branch(test.Compare(ir.ICmpUGE, d.x, d.y), quick, join)
	} else {
		other = head.Func.NewBlock("", join)
		otherwise = d.compute(ir.AtEnd(other), wanted)
		ir.AtEnd(other).Branch(nil, join)
		bits := long[0]
		if len(long) > 1 {
			bits = test.Binary(ir.OpOr, d.x, d.y)
		}
		high := test.BinaryInt(ir.OpAnd, bits, -1<<shortBits)
		test.Branch(test.Compare(ir.ICmpEQ, high, test.Zero(ir.I64)), quick, other)
	}
	meet := func(ofQuick, ofOther ir.Value) ir.Value {
		if ofQuick == nil {
			return nil
		}
		phi := join.NewPhi(ir.I64)
		phi.AddIncoming(ofQuick, quick)
		phi.AddIncoming(ofOther, other)
		return phi
	}
	return divided{
		remainder: meet(short.remainder, otherwise.remainder),
		quotient:  meet(short.quotient, otherwise.quotient),
	}
}
