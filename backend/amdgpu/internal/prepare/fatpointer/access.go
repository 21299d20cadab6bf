package fatpointer

import (
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

const intrinsicPrefix = "llvm.amdgcn.raw.ptr."

// atomics names the buffer intrinsic of each operation that has one.
var atomics = map[ir.RMWOp]string{
	ir.RMWXchg: "swap", ir.RMWAdd: "add", ir.RMWSub: "sub", ir.RMWAnd: "and", ir.RMWOr: "or", ir.RMWXor: "xor",
	ir.RMWMax: "smax", ir.RMWMin: "smin", ir.RMWUMax: "umax", ir.RMWUMin: "umin",
	ir.RMWFAdd: "fadd", ir.RMWFMax: "fmax", ir.RMWFMin: "fmin",
}

// HasAtomic reports whether a buffer intrinsic has the meaning of an operation.
func HasAtomic(operation ir.RMWOp) bool { return atomics[operation] != "" }

func (l *lowering) integerType(t *ir.Type) *ir.Type {
	return l.WithScalar(t, l.IntType(resourceBits+offsetBits))
}

// access lowers an access that goes through a fat pointer, or moves one.
func (l *lowering) access(in *ir.Instr) {
	pointer, t := in.Access()
	inMemory := l.mapType(t, l.integerType)
	var value, result ir.Value
	switch {
	case t.IsAggregate() && inMemory != t:
		// The integers are aligned otherwise than the pointers, so the members would move.
		mir.Refusef("an access to a struct or array that holds a buffer fat pointer")
	case in.Op == ir.OpStore && isFat(t):
		value = l.toInteger(l.partsOf(in.Args[0]), inMemory)
	case in.Op == ir.OpStore:
		value = in.Args[0]
	case in.Op != ir.OpLoad && inMemory != t:
		mir.Refusef("an atomic operation whose value is a buffer fat pointer")
	}
	switch {
	case isFat(pointer.Type()):
		result = l.throughBuffer(in, inMemory, value)
	case in.Op == ir.OpStore:
		in.Args[0] = value
		l.Add(in)
	default:
		load := l.like(in, inMemory, pointer)
		load.Align, load.Ordering = in.Align, in.Ordering
		result = load
	}
	if isFat(in.Ty) {
		l.split[in] = l.fromInteger(result)
	} else if in.Op != ir.OpStore {
		l.replaced[in] = result
	}
}

// transfer is an access through a fat pointer.
type transfer struct {
	*lowering
	original *ir.Instr
	at       parts
}

// throughBuffer builds the intrinsics of an access, between the fences that its ordering asks for.
func (l *lowering) throughBuffer(in *ir.Instr, t *ir.Type, stored ir.Value) (result ir.Value) {
	pointer, _ := in.Access()
	x := transfer{lowering: l, original: in, at: l.partsOf(pointer)}
	fence := func(ordering ir.Ordering) {
		for _, asked := range [...]ir.Ordering{in.Ordering, in.FailureOrdering} {
			if asked == ordering || asked >= ir.AcqRel {
				l.Add(&ir.Instr{Op: ir.OpFence, Ty: ir.Void, Ordering: ordering, SyncScope: in.SyncScope})
				return
			}
		}
	}
	fence(ir.Release)
	switch in.Op {
	case ir.OpLoad:
		result = x.load(t, 0)
	case ir.OpStore:
		x.store(stored, 0)
	case ir.OpAtomicRMW:
		if !HasAtomic(in.RMW) {
			mir.Refusef("atomicrmw %s through a buffer fat pointer", in.RMW)
		}
		result = x.call("buffer.atomic."+atomics[in.RMW], t, 0, in.Args[1])
	default:
		old := x.call("buffer.atomic.cmpswap", t, 0, in.Args[2], in.Args[1])
		result = l.WithMember(l.WithMember(l.Poison(in.Ty), old, 0), l.Compare(ir.ICmpEQ, old, in.Args[1]), 1)
	}
	fence(ir.Acquire)
	return result
}

// call builds an intrinsic that accesses so many bytes behind the pointer.
func (x transfer) call(name string, result *ir.Type, bytes int, data ...ir.Value) ir.Value {
	const volatileBit = -1 << 31
	overload, policy := result, x.Zero(ir.I32)
	if result == ir.Void {
		overload = data[0].Type()
	}
	if x.original.Flags.Has(ir.Volatile) {
		policy = x.Int(ir.I32, volatileBit)
	}
	offset := x.folded(ir.OpAdd, ir.NUW, x.at.offset, x.Int(ir.I32, int64(bytes)))
	call := x.Call(intrinsicPrefix+name+"."+overload.Mangled(), result,
		append(data, x.at.resource, offset, x.Zero(ir.I32), policy)...)
	call.Metadata = x.original.Metadata
	return call
}

// carrier gives the type in which a scalar or vector moves: itself, or integers that fill as many bytes.
func (x transfer) carrier(t *ir.Type) *ir.Type {
	size, element := 8*x.Layout.StoreSize(t), x.Layout.Bits(t.Scalar())
	if element == 16 || element == 32 || element == 64 {
		return t
	}
	for width := 32; ; width /= 2 {
		if size == width {
			return x.IntType(width)
		} else if size%width == 0 {
			return x.VectorType(size/width, x.IntType(width))
		}
	}
}

// run is some lanes of a carrier that one instruction moves.
type run struct{ first, lanes int }

func (x transfer) runs(t *ir.Type) (runs []run) {
	if !t.IsVector() {
		return []run{{0, 1}}
	}
	bytes := x.Layout.StoreSize(t.Elem)
	for first := 0; first < t.Len; first += runs[len(runs)-1].lanes {
		for _, size := range [...]int{16, 12, 8, 4, 2, 1} {
			// Three words are moved as such only; there is no load of six halves.
			if size%bytes == 0 && first+size/bytes <= t.Len && (size != 12 || bytes == 4) {
				runs = append(runs, run{first, size / bytes})
				break
			}
		}
	}
	return runs
}

func (x transfer) typeOf(r run, element *ir.Type) *ir.Type {
	if r.lanes == 1 {
		return element
	}
	return x.VectorType(r.lanes, element)
}

// onWire is the type of the intrinsic for a run. Bytes move as wider integers.
func (x transfer) onWire(t *ir.Type) *ir.Type {
	if t.IsVector() && t.Elem == ir.I8 {
		return x.carrier(t)
	}
	return t
}

func (x transfer) load(t *ir.Type, bytes int) ir.Value {
	if t.IsAggregate() {
		var built ir.Value = x.Poison(t)
		for i := range t.NumElems() {
			built = x.WithMember(built, x.load(t.ElemAt(i), bytes+x.Layout.Offset(t, i)), i)
		}
		return built
	}
	name, carrier := "buffer.load", x.carrier(t)
	if x.original.Ordering != ir.NotAtomic {
		name = "atomic.buffer.load"
	}
	var built ir.Value = x.Poison(carrier)
	for _, r := range x.runs(carrier) {
		part := x.typeOf(r, carrier.Scalar())
		v := x.Reinterpret(part, x.call(name, x.onWire(part), bytes+r.first*x.Layout.StoreSize(carrier.Scalar())))
		built = x.insert(built, v, r)
	}
	if bits := x.Layout.Bits(t); bits%8 != 0 {
		built = x.Cast(ir.OpTrunc, x.IntType(bits), x.Reinterpret(x.IntType(x.Layout.Bits(carrier)), built))
	}
	return x.Reinterpret(t, built)
}

func (x transfer) insert(vector, part ir.Value, r run) ir.Value {
	switch {
	case part.Type() == vector.Type():
		return part
	case r.lanes == 1:
		return x.WithLane(vector, part, r.first)
	}
	for i := range r.lanes {
		vector = x.WithLane(vector, x.Lane(part, i), r.first+i)
	}
	return vector
}

func (x transfer) store(v ir.Value, bytes int) {
	t := v.Type()
	if t.IsAggregate() {
		for i := range t.NumElems() {
			x.store(x.Member(v, i), bytes+x.Layout.Offset(t, i))
		}
		return
	}
	carrier := x.carrier(t)
	if bits := x.Layout.Bits(t); bits%8 != 0 {
		v = x.Cast(ir.OpZExt, x.IntType(x.Layout.Bits(carrier)), x.Reinterpret(x.IntType(bits), v))
	}
	v = x.Reinterpret(carrier, v)
	for _, r := range x.runs(carrier) {
		part := x.extract(v, r)
		x.call("buffer.store", ir.Void, bytes+r.first*x.Layout.StoreSize(carrier.Scalar()),
			x.Reinterpret(x.onWire(part.Type()), part))
	}
}

func (x transfer) extract(vector ir.Value, r run) ir.Value {
	t := x.typeOf(r, vector.Type().Scalar())
	switch {
	case t == vector.Type():
		return vector
	case r.lanes == 1:
		return x.Lane(vector, r.first)
	}
	mask := make([]int, r.lanes)
	for i := range mask {
		mask[i] = r.first + i
	}
	return x.Add(&ir.Instr{
		Op: ir.OpShuffleVector, Ty: t, Args: []ir.Value{vector, x.Poison(vector.Type())}, Indices: mask,
	})
}
