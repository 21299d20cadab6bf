// Package alias tells whether two accesses may touch the same byte. It serves the passes over the IR and, through
// their memory operands, those over machine instructions.
//
// Two accesses are apart if their address spaces are, if their metadata says so, if they start from different objects,
// or if the distance between their addresses keeps them apart.
package alias

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// Analysis holds what the target knows about address spaces.
type Analysis struct {
	Layout *ir.Layout
	// Overlap reports whether a write through one space can be seen through the other.
	Overlap func(a, b int) bool
	// IsConstant reports whether nothing writes a space.
	IsConstant func(space int) bool
}

// Location is the memory that an access touches.
type Location struct {
	Pointer ir.Value
	// Bytes is zero if the access may be anywhere in the pointer's object.
	Offset, Bytes         int64
	TBAA, Scopes, NoAlias *ir.MDNode
}

// Through gives the location that an instruction reaches through a pointer.
func Through(in *ir.Instr, pointer ir.Value, bytes int) Location {
	return Location{
		Pointer: pointer,
		Bytes:   int64(bytes),
		TBAA:    in.Metadata.Get("tbaa"),
		Scopes:  in.Metadata.Get("alias.scope"),
		NoAlias: in.Metadata.Get("noalias"),
	}
}

// Of gives the location of a load, a store or an atomic operation.
func (a Analysis) Of(in *ir.Instr) Location {
	pointer, t := in.Access()
	return Through(in, pointer, a.Layout.StoreSize(t))
}

// InAnyRound gives the location for a comparison across rounds of a loop, in which one value may be two addresses.
func (a Analysis) InAnyRound(l Location) Location {
	base, _ := a.Layout.Base(l.Pointer)
	if in, ok := base.(*ir.Instr); ok && in.Block != in.Block.Func.Blocks[0] {
		l.Bytes = 0
	}
	return l
}

// MayAlias reports whether two locations may share a byte.
func (a Analysis) MayAlias(x, y Location) bool {
	return a.Meet(&Place{Location: x}, &Place{Location: y})
}

// Place is a location that remembers what has been worked out about it, for comparing it with many others.
type Place struct {
	Location
	address ir.Address
	objects []ir.Value
}

// AddressOf takes the pointer of a place apart.
func (a Analysis) AddressOf(p *Place) *ir.Address {
	if p.address.Base == nil {
		p.address = a.Layout.Decompose(p.Pointer)
	}
	return &p.address
}

// origins needs the address.
func (p *Place) origins() []ir.Value {
	if p.objects == nil {
		p.objects = objects(p.address.Base)
	}
	return p.objects
}

// Meet is MayAlias for places.
func (a Analysis) Meet(x, y *Place) bool {
	spaceOf := func(l *Place) int { return l.Pointer.Type().Scalar().AddrSpace }
	if !a.Overlap(spaceOf(x), spaceOf(y)) || excludes(x.NoAlias, y.Scopes) || excludes(y.NoAlias, x.Scopes) {
		return false
	}
	p, q := a.AddressOf(x), a.AddressOf(y)
	if p.Base != q.Base {
		return a.objectsOverlap(x.origins(), y.origins()) && typesOverlap(x.TBAA, y.TBAA)
	}
	distance := ir.Address{Offset: q.Offset - p.Offset}
	if !slices.Equal(p.Terms, q.Terms) {
		distance = q.Minus(*p)
	}
	distance.Offset += y.Offset - x.Offset
	if len(distance.Terms) == 0 && x.Bytes != 0 && y.Bytes != 0 {
		return RangesOverlap(0, x.Bytes, distance.Offset, y.Bytes)
	}
	// The terms move the distance only in steps of their common power of two.
	var scales int64
	for _, t := range distance.Terms {
		scales |= t.Scale
	}
	step := scales & -scales
	start := distance.Offset & (step - 1)
	interleaved := x.Bytes != 0 && y.Bytes != 0 && start >= x.Bytes && start+y.Bytes <= step
	return !interleaved && typesOverlap(x.TBAA, y.TBAA)
}

// Related reports whether two places differ only in their sizes and in where they Start.
func (a Analysis) Related(x, y *Place) bool {
	p, q := a.AddressOf(x), a.AddressOf(y)
	return p.Base == q.Base && slices.Equal(p.Terms, q.Terms) && x.Pointer.Type() == y.Pointer.Type() &&
		x.TBAA == y.TBAA && x.Scopes == y.Scopes && x.NoAlias == y.NoAlias
}

// Start is the constant part of a place's address.
func (a Analysis) Start(p *Place) int64 { return a.AddressOf(p).Offset + p.Offset }

// Strangers reports whether x meets no place that is related to y, wherever that starts.
func (a Analysis) Strangers(x, y *Place) bool {
	return a.AddressOf(x).Base != a.AddressOf(y).Base && !a.Meet(x, y)
}

// RangesOverlap reports whether two runs of bytes may meet; a length of zero is an unknown one.
func RangesOverlap(x, xBytes, y, yBytes int64) bool {
	return xBytes == 0 || yBytes == 0 || x < y+yBytes && y < x+xBytes
}

func (a Analysis) objectsOverlap(some, others []ir.Value) bool {
	return slices.ContainsFunc(some, func(x ir.Value) bool {
		return slices.ContainsFunc(others, func(y ir.Value) bool { return x == y || !a.apart(x, y) && !a.apart(y, x) })
	})
}

// objects lists what a pointer may be derived from, through a few phis and selects.
func objects(pointer ir.Value) (found []ir.Value) {
	const most = 12
	seen := []ir.Value{ir.Underlying(pointer)}
	for i := 0; i < len(seen); i++ {
		in, _ := seen[i].(*ir.Instr)
		if in == nil || in.Op != ir.OpPhi && in.Op != ir.OpSelect || len(seen) > most {
			found = append(found, seen[i])
			continue
		}
		for _, arg := range in.Args {
			if object := ir.Underlying(arg); arg.Type() == in.Ty && !slices.Contains(seen, object) {
				seen = append(seen, object)
			}
		}
	}
	return found
}

// apart reports whether x is an object that y, another value, cannot point into.
func (a Analysis) apart(x, y ir.Value) bool {
	_, isParam := y.(*ir.Param)
	if g, ok := y.(*ir.Global); ok && !g.Alias {
		other, isGlobal := x.(*ir.Global)
		return isGlobal && !other.Alias || isOwn(x)
	}
	return isOwn(x) && (isOwn(y) || isParam || a.comesFromConstants(y))
}

// isOwn reports whether, on entry to the function, no other pointer leads to v's object.
func isOwn(v ir.Value) bool {
	switch v := v.(type) {
	case *ir.Instr:
		return v.Op == ir.OpAlloca
	case *ir.Param:
		return v.Attrs.Has("noalias") || v.Attrs.Has("byval")
	}
	return false
}

// comesFromConstants reports whether a pointer was loaded from memory that the function cannot have written.
func (a Analysis) comesFromConstants(v ir.Value) bool {
	in, _ := v.(*ir.Instr)
	for in != nil && (in.Op == ir.OpIntToPtr || in.Op == ir.OpExtractElement) {
		in, _ = in.Args[0].(*ir.Instr)
	}
	return in != nil && in.Op == ir.OpLoad && a.IsConstant(in.Args[0].Type().AddrSpace)
}
