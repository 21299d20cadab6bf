package interp

import (
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// The compiler chooses where allocas and some variables are, so the addresses that they have here are right only as
// pointers. Wherever one would become a number or a result, it is undefined.

// Observed marks the pointers in a value whose addresses the compiler chooses.
func Observed(target IRTarget, v Value, t Type) Value {
	for i := 0; t.Kind == Pointer && t.Bits <= 64 && i < t.Count; i++ {
		if p := v.Slice(i*t.Bits, t.Bits); target.Object(t.Space, p.Uint()) != 0 {
			v = v.Insert(i*t.Bits, p.Unless(true))
		}
	}
	return v
}

func (b *irBuilder) observed(r Reg, t Type) Reg {
	seen := b.NewReg()
	b.add(func(w *Wave) {
		for i := range w.Active() {
			seen[i] = Observed(b.target, r[i], t)
		}
	})
	return seen
}

// StoreAnywhere is the Name of a store whose pointer is the constant poison or undef.
const StoreAnywhere = "store anywhere"

// access loads or stores each member of a value.
func (b *irBuilder) access(in *ir.Instr) {
	pointer, t := in.Args[len(in.Args)-1], in.Ty
	if in.Op == ir.OpStore {
		t = in.Args[0].Type()
	}
	base, pointerType := b.reg(pointer), b.typeOf(pointer.Type())
	leaves, offsets := Leaves(b.layout, t)
	parts, at := make([]Reg, len(leaves)), 0
	for i, leaf := range leaves {
		o := &Op{
			Code: op.G_LOAD, Mode: b.mode, Site: b.site(in),
			Accessed: leaf, Align: in.Align, Ranges: rangesOf(in.Metadata.Get("range")),
		}
		address := base
		if i > 0 {
			o.Align = 1
			address = b.helper(op.G_PTR_ADD, pointerType, []Reg{base, b.number(offsets[i])}, pointerType, Scalar(64))
		}
		switch {
		case in.Op == ir.OpStore:
			o.Code, o.Volatile = op.G_STORE, in.Flags.Has(ir.Volatile) && in.Ordering == ir.NotAtomic
			value := b.reg(in.Args[0])
			if t.IsAggregate() {
				value = b.helper(op.G_EXTRACT, leaf, []Reg{value, b.number(at)})
			}
			if leaf.Kind == Pointer {
				value = b.stored(value, leaf, address, pointerType)
			}
			o.input(value, leaf)
			if ir.IsUndef(pointer) {
				o.Name = StoreAnywhere
			}
		case t.IsAggregate():
			parts[i] = b.NewReg()
			o.output(parts[i], leaf)
		default:
			o.output(b.reg(in), leaf)
		}
		o.input(address, pointerType)
		b.emit(o, in)
		at += leaf.Size()
	}
	if in.Op == ir.OpLoad && t.IsAggregate() {
		b.add(move(b.reg(in), b.helper(op.G_MERGE_VALUES, b.typeOf(t), parts)))
	}
}

// stored gives pointers as they go to memory, where they are observed unless the compiler places that too.
func (b *irBuilder) stored(value Reg, t Type, address Reg, addressType Type) Reg {
	result := b.NewReg()
	b.add(func(w *Wave) {
		for i := range w.Active() {
			result[i] = value[i]
			if b.target.Object(addressType.Space, address[i].Uint()) == 0 {
				result[i] = Observed(b.target, value[i], t)
			}
		}
	})
	return result
}

// elementPointer adds the offsets one after another, each with the promises of the instruction's flags.
func (b *irBuilder) elementPointer(in *ir.Instr) {
	t, base := b.typeOf(in.Ty), b.reg(in.Args[0])
	if t.Bits > 64 {
		Halt(Unsupported, "getelementptr on %s", in.Ty)
	}
	from := b.typeOf(in.Args[0].Type())
	steps := b.layout.Steps(in)
	if len(steps) == 0 {
		steps = []ir.Step{{}}
	}
	for _, step := range steps {
		index, indexType := b.number(1), Scalar(64)
		stride := step.Bytes
		if step.Index != nil {
			index, indexType = b.reg(step.Index), b.typeOf(step.Index.Type())
			stride = step.Stride
		}
		o := &Op{In: []Reg{base, index}, Src: []Type{from, indexType}, Out: []Reg{b.reg(in)}, Dst: []Type{t}}
		b.add(Rule(func(e *Element) Value { return b.displace(e, stride, in.Flags) }).Apply(o))
		base, from = b.reg(in), t
	}
}

func (b *irBuilder) displace(e *Element, stride int64, flags ir.Flags) Value {
	index := apint.New(e.Width, e.B.Bits.Int64()).Int64()
	moved := apint.New(e.Width, index*stride)
	v := Known(e.A.Bits.Add(moved)).Unless(!e.A.Defined() || !e.B.Defined() && stride != 0)
	// No object is larger than half of an address space, or wraps around its end.
	exact := stride == 0 || moved.Int64()/stride == index
	wraps := !exact || moved.Negative() != v.Bits.ULess(e.A.Bits) || flags.Has(ir.NUW) && moved.Negative()
	space := e.Dst[0].Space
	strays := b.target.Object(space, e.A.Uint()) != b.target.Object(space, v.Uint())
	return v.PoisonIf(strays || flags&(ir.NUSW|ir.NUW|ir.InBounds) != 0 && wraps)
}

// alloca gives new memory each time that it runs, so that nothing is left of an earlier call.
func (b *irBuilder) alloca(in *ir.Instr) {
	count, result := b.reg(in.Args[0]), b.reg(in)
	size, width := b.layout.AllocSize(in.Elem), b.typeOf(in.Ty).Size()
	b.add(func(w *Wave) {
		for i := range w.Active() {
			w.Require(count[i].Defined(), "an alloca of undefined size")
		}
		// Lanes that ask for the same size share an address.
		addresses := map[int]uint64{}
		for i := range w.Active() {
			bytes := count[i].Bits.Limited(1<<24) * size
			if addresses[bytes] == 0 {
				addresses[bytes] = b.target.Allocate(bytes)
			}
			result[i] = Word(width, addresses[bytes])
		}
	})
}

// comparePointers emits a comparison that is defined only where the addresses that the compiler chooses do not matter.
func (b *irBuilder) comparePointers(o *Op) {
	compare, space := RuleFor(op.G_ICMP), o.Src[0].Space
	b.add(Rule(func(e *Element) Value {
		apart := b.target.Object(space, e.A.Uint()) != b.target.Object(space, e.B.Uint())
		// A flat pointer to an object is never null.
		nullTest := e.A.Width() == 64 && (e.A.Bits.IsZero() || e.B.Bits.IsZero())
		return compare(e).Unless(apart && !nullTest)
	}).Apply(o))
}
