package ir

import "slices"

// Term is a multiple of an integer that is first extended to the width of an address, with or without its sign.
type Term struct {
	Value  Value
	Signed bool
	Scale  int64
}

// Address is a pointer written as another plus a constant plus a sum of terms.
type Address struct {
	Base   Value
	Offset int64
	Terms  []Term
}

// maxLinearDepth bounds the look into an index.
const maxLinearDepth = 6

// Decompose takes a pointer apart as far as its arithmetic is linear.
func (l *Layout) Decompose(pointer Value) Address {
	a := Address{Base: pointer}
	for range maxPointerSteps {
		in := Operation(a.Base)
		if in == nil || in.Op != OpGetElementPtr && in.Op != OpBitCast || !in.Ty.IsPointer() {
			break
		}
		width := l.IndexBits(in.Ty.AddrSpace)
		for _, step := range l.Steps(in) {
			a.Offset += step.Bytes
			if step.Index != nil {
				a.add(Term{Value: step.Index, Signed: true, Scale: step.Stride}, width, 0)
			}
		}
		a.Offset = a.Offset << max(64-width, 0) >> max(64-width, 0)
		a.Base = in.Args[0]
	}
	return a
}

// add adds a term, split into simpler ones where no overflow can make a difference.
func (a *Address) add(t Term, width, depth int) {
	extended := t.Value.Type().Bits < width
	if c, ok := t.Value.(*Const); ok && c.Kind == ConstInt {
		a.Offset += t.Scale * t.extend(c)
		return
	}
	in, _ := t.Value.(*Instr)
	if in == nil || depth == maxLinearDepth {
		a.addWhole(t, extended)
		return
	}
	exact := !extended || in.Flags.Has(Disjoint) || t.Signed && in.Flags.Has(NSW) || !t.Signed && in.Flags.Has(NUW)
	part := func(i int, factor int64) {
		a.add(Term{Value: in.Args[i], Signed: t.Signed, Scale: t.Scale * factor}, width, depth+1)
	}
	var k *Const
	if in.Op.IsBinary() {
		k, _ = in.Args[1].(*Const)
	}
	constant := k != nil && k.Kind == ConstInt
	switch {
	case in.Op == OpZExt, in.Op == OpSExt && (t.Signed || !extended):
		a.add(Term{Value: in.Args[0], Signed: in.Op == OpSExt, Scale: t.Scale}, width, depth+1)
	case exact && (in.Op == OpAdd || in.Op == OpOr && in.Flags.Has(Disjoint)):
		part(0, 1)
		part(1, 1)
	case exact && in.Op == OpSub:
		part(0, 1)
		part(1, -1)
	case exact && constant && in.Op == OpMul:
		part(0, t.extend(k))
	case exact && constant && in.Op == OpShl && k.Bits < uint64(min(k.Ty.Bits, 64)-1):
		part(0, 1<<k.Bits)
	default:
		a.addWhole(t, extended)
	}
}

func (t Term) extend(c *Const) int64 {
	if t.Signed {
		return c.Int64()
	}
	return int64(c.Bits)
}

func (a *Address) addWhole(t Term, extended bool) {
	t.Signed = t.Signed || !extended
	i := slices.IndexFunc(a.Terms, func(other Term) bool { return other.Value == t.Value && other.Signed == t.Signed })
	switch {
	case a.Terms == nil:
		a.Terms = append(make([]Term, 0, 2), t)
	case i < 0:
		a.Terms = append(a.Terms, t)
	case a.Terms[i].Scale+t.Scale == 0:
		a.Terms = slices.Delete(a.Terms, i, i+1)
	default:
		a.Terms[i].Scale += t.Scale
	}
}

// HasTermsOf reports whether two addresses with one base differ only by a constant.
func (a *Address) HasTermsOf(b *Address) bool {
	return len(a.Terms) == len(b.Terms) &&
		!slices.ContainsFunc(a.Terms, func(t Term) bool { return !slices.Contains(b.Terms, t) })
}

// Minus gives the distance from b to a, for two addresses with one base.
func (a Address) Minus(b Address) Address {
	difference := Address{Offset: a.Offset - b.Offset, Terms: slices.Clone(a.Terms)}
	for _, t := range b.Terms {
		t.Scale = -t.Scale
		difference.addWhole(t, true)
	}
	return difference
}
