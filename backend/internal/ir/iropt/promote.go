package iropt

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// array is a stack object that is only loaded from and stored to, in whole elements.
type array struct {
	alloca *ir.Instr
	vector *ir.Type
	// places holds the element at which each access starts; others are the instructions that become needless.
	places map[*ir.Instr]ir.Address
	others []*ir.Instr
}

// PromoteArrays turns small arrays on the stack into vectors, the most used first, until they have budget bits
// together. None has more than most.
func PromoteArrays(f *ir.Function, budget, most int) {
	var arrays []*array
	var uses *ir.Uses
	layout := f.Module.Layout
	for _, in := range f.Blocks[0].Instrs {
		if in.Op != ir.OpAlloca || in.Args[0] != f.Module.Int(in.Args[0].Type(), 1) ||
			8*layout.AllocSize(in.Elem) > most {
			continue
		}
		if uses == nil {
			uses = f.Uses()
		}
		a := &array{alloca: in, vector: vectorFor(f.Module, in.Elem), places: map[*ir.Instr]ir.Address{}}
		if a.vector != nil && a.collect(in, uses) {
			arrays = append(arrays, a)
		}
	}
	slices.SortStableFunc(arrays, func(a, b *array) int { return len(b.places) - len(a.places) })
	// An index of one array may be loaded from another, so all is replaced at the end.
	replaced := map[ir.Value]ir.Value{}
	for _, a := range arrays {
		if bits := layout.Bits(a.vector); bits <= budget {
			budget -= bits
			a.promote(f, replaced)
		}
	}
	f.Replace(replaced)
}

// vectorFor gives the vector with the elements of an array, also of a nested one, or nil.
func vectorFor(m *ir.Module, t *ir.Type) *ir.Type {
	lanes, element := 1, t
	for element.Kind == ir.ArrayKind || element.IsVector() {
		lanes, element = lanes*element.Len, element.Elem
	}
	if lanes < 2 || element.IsAggregate() || element.IsPointer() && m.Layout.NonIntegral(element.AddrSpace) ||
		lanes*m.Layout.Bits(element) != 8*m.Layout.AllocSize(t) {
		return nil
	}
	return m.VectorType(lanes, element)
}

// collect notes the uses of a pointer into the array, and reports whether all are of the kinds that can be promoted.
func (a *array) collect(pointer *ir.Instr, uses *ir.Uses) bool {
	layout := pointer.Block.Func.Module.Layout
	size := int64(layout.AllocSize(a.vector.Elem))
	for _, use := range uses.Of(pointer) {
		switch in := use.User; {
		case in.IntrinsicIs("lifetime"):
			a.others = append(a.others, in)
		case in.Op == ir.OpGetElementPtr && use.Index == 0 && in.Ty.IsPointer():
			a.others = append(a.others, in)
			if !a.collect(in, uses) {
				return false
			}
		case in.Op == ir.OpLoad || in.Op == ir.OpStore && use.Index == 1:
			_, t := in.Access()
			place, bits := layout.Decompose(pointer), int64(layout.Bits(t))
			splits := func(term ir.Term) bool { return term.Scale%size != 0 }
			if isOrdered(in) || t.IsAggregate() || place.Base != a.alloca || bits%(8*size) != 0 ||
				place.Offset%size != 0 ||
				slices.ContainsFunc(place.Terms, splits) {
				return false
			}
			a.places[in] = place
		default:
			return false
		}
	}
	return true
}

// promote follows the array's value through the blocks. Each join gets a phi, and the needless ones go again.
func (a *array) promote(f *ir.Function, replaced map[ir.Value]ir.Value) {
	graph := f.Graph()
	atEnd, phis := make([]ir.Value, len(f.Blocks)), map[int]*ir.Instr{}
	order := graph.ReversePostOrder()
	for _, n := range order {
		switch preds := graph.Preds[n]; len(preds) {
		case 0:
			atEnd[n] = ir.Before(a.alloca).Op(ir.OpFreeze, a.vector, f.Module.Poison(a.vector))
		case 1:
			atEnd[n] = atEnd[preds[0]]
		default:
			phis[n] = f.Blocks[n].NewPhi(a.vector)
			atEnd[n] = phis[n]
		}
		for _, in := range slices.Clone(f.Blocks[n].Instrs) {
			if _, accesses := a.places[in]; accesses && in.Op == ir.OpLoad {
				replaced[in] = a.load(in, atEnd[n])
			} else if accesses {
				atEnd[n] = a.store(in, atEnd[n])
				replaced[in] = atEnd[n]
			}
		}
	}
	for n, phi := range phis {
		for _, pred := range graph.Preds[n] {
			phi.AddIncoming(atEnd[pred], f.Blocks[pred])
		}
	}
	for _, n := range slices.Concat(order, order) {
		if phi := phis[n]; phi != nil && replaced[phi] == nil {
			for i := range phi.Args {
				for replaced[phi.Args[i]] != nil {
					phi.Args[i] = replaced[phi.Args[i]]
				}
			}
			if sole := phi.SoleInput(); sole != nil && !slices.ContainsFunc(phi.Args, ir.IsUndef) {
				replaced[phi] = sole
			}
		}
	}
	for _, in := range append(a.others, a.alloca) {
		replaced[in] = f.Module.Poison(a.alloca.Ty)
	}
}

// indices gives the index of each element that an access covers.
func (a *array) indices(b *ir.Builder, in *ir.Instr) []ir.Value {
	_, t := in.Access()
	place, size := a.places[in], int64(b.Layout.AllocSize(a.vector.Elem))
	var variable ir.Value
	for _, term := range place.Terms {
		extension := ir.OpZExt
		if term.Signed {
			extension = ir.OpSExt
		}
		part := b.Resize(extension, ir.I32, term.Value)
		if term.Scale != size {
			part = b.BinaryInt(ir.OpMul, part, term.Scale/size)
		}
		if variable != nil {
			part = b.Binary(ir.OpAdd, variable, part)
		}
		variable = part
	}
	indices := make([]ir.Value, int64(b.Layout.StoreSize(t))/size)
	for i := range indices {
		indices[i] = b.Int(ir.I32, place.Offset/size+int64(i))
		if variable != nil {
			indices[i] = b.Binary(ir.OpAdd, variable, indices[i])
		}
	}
	return indices
}

func (a *array) load(in *ir.Instr, whole ir.Value) ir.Value {
	b := ir.Before(in)
	indices := a.indices(b, in)
	element := func(i int) ir.Value { return b.Op(ir.OpExtractElement, a.vector.Elem, whole, indices[i]) }
	switch len(indices) {
	case a.vector.Len:
		return b.Reinterpret(in.Ty, whole)
	case 1:
		return b.Reinterpret(in.Ty, element(0))
	}
	var part ir.Value = b.Poison(b.VectorType(len(indices), a.vector.Elem))
	for i := range indices {
		part = b.WithLane(part, element(i), i)
	}
	return b.Reinterpret(in.Ty, part)
}

func (a *array) store(in *ir.Instr, whole ir.Value) ir.Value {
	b := ir.Before(in)
	indices := a.indices(b, in)
	switch len(indices) {
	case a.vector.Len:
		return b.Reinterpret(a.vector, in.Args[0])
	case 1:
		return b.Op(ir.OpInsertElement, a.vector, whole, b.Reinterpret(a.vector.Elem, in.Args[0]), indices[0])
	}
	part := b.Reinterpret(b.VectorType(len(indices), a.vector.Elem), in.Args[0])
	for i, index := range indices {
		whole = b.Op(ir.OpInsertElement, a.vector, whole, b.Lane(part, i), index)
	}
	return whole
}
