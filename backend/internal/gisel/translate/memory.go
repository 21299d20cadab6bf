package translate

import (
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// elementPointer adds up the constant terms between the variable ones.
func (tr *translator) elementPointer(b *mir.Builder, in *ir.Instr, result ir.Value) {
	base, pointer := tr.reg(in.Args[0]), TypeOf(tr.layout, in.Ty)
	offsets, flags := pointer.WithElem(mir.Scalar(tr.layout.IndexBits(pointer.AddrSpace()))), flagsOf(in)
	if pointer.IsVector() && !tr.f.Type(base).IsVector() {
		base = b.Splat(pointer, base)
	}
	var offset int64
	for _, step := range tr.layout.Steps(in) {
		offset += step.Bytes
		if step.Index == nil {
			continue
		}
		if offset != 0 {
			base, offset = b.Op(op.G_PTR_ADD, pointer, base, b.Constant(offsets, offset)), 0
		}
		index := tr.reg(step.Index)
		if t := tr.f.Type(index); t != offsets {
			if !t.IsVector() && offsets.IsVector() {
				index = b.Splat(offsets.WithElem(t), index)
			}
			index = b.Resize(op.G_SEXT, offsets, index)
		}
		if step.Stride != 1 {
			index = b.Op(op.G_MUL, offsets, index, b.Constant(offsets, step.Stride))
		}
		base = b.Op(op.G_PTR_ADD, pointer, base, index)
	}
	if offset == 0 {
		b.Copy(tr.into(result), base)
		return
	}
	if offset > 0 && in.Flags.Has(ir.InBounds) {
		flags |= mir.NoUnsignedWrap
	}
	if in.Flags.Has(ir.InBounds) {
		flags |= b.WithinObject(pointer)
	}
	bytes := b.Constant(offsets, offset)
	b.With(flags).Op(op.G_PTR_ADD, tr.into(result), base, bytes)
}

func (tr *translator) alloca(in *ir.Instr) {
	size, count := int64(tr.layout.AllocSize(in.Elem)), in.Args[0]
	object := &mir.StackObject{Name: in.Name, Alloca: in, Align: in.Align}
	if c, ok := count.(*ir.Const); ok && c.Kind == ir.ConstInt && in.Block == tr.f.IR.Blocks[0] {
		object.Size = max(size*c.Int64(), 1)
		tr.b.Value(op.G_FRAME_INDEX, tr.into(in), mir.FrameIndex(tr.f.Frame.Add(object)))
		return
	}
	const stackAlign = 16
	b := tr.b
	n := tr.reg(count)
	t := mir.Scalar(tr.layout.PointerBits(in.Ty.AddrSpace))
	if tr.f.Type(n) != t {
		n = b.Resize(op.G_ZEXT, t, n)
	}
	bytes := b.Op(op.G_MUL, t, n, tr.reg(tr.f.Module.Int(tr.f.Module.IntType(t.Bits()), size)))
	padding := b.Constant(t, stackAlign-1)
	bytes = b.Op(op.G_AND, t, b.With(mir.NoUnsignedWrap).Op(op.G_ADD, t, bytes, padding), b.Constant(t, -stackAlign))
	object.Kind, object.Align = mir.StackVariable, max(in.Align, tr.layout.PreferredAlign(in.Elem))
	if object.Align <= stackAlign {
		object.Align = 1
	}
	b.Value(op.G_DYN_STACKALLOC, tr.into(in), mir.Use(bytes), mir.Imm(object.Align))
	tr.f.Frame.Add(object)
}

// Describe gives the memory operand for an access through an IR pointer, less its flags and type.
func Describe(in *ir.Instr, pointer ir.Value, align int) *mir.MemOperand {
	return &mir.MemOperand{
		Place: mir.Place{Value: pointer, AddrSpace: pointer.Type().Scalar().AddrSpace}, BaseAlign: align,
		SyncScope: in.SyncScope, Ordering: in.Ordering, FailureOrdering: in.FailureOrdering,
		Aliasing: mir.Aliasing{
			TBAA: in.Metadata.Get("tbaa"), Scope: in.Metadata.Get("alias.scope"), NoAlias: in.Metadata.Get("noalias"),
		},
	}
}

func (tr *translator) access(in *ir.Instr, pointer ir.Value, flags mir.MemFlags) *mir.MemOperand {
	m := Describe(in, pointer, in.Align)
	m.Flags = flags | tr.target.MemFlags(in, pointer)
	for _, mark := range [...]struct {
		holds bool
		flag  mir.MemFlags
	}{
		{in.Flags.Has(ir.Volatile), mir.MemVolatile},
		{in.Metadata.Get("nontemporal") != nil, mir.MemNonTemporal},
		{in.Metadata.Get("invariant.load") != nil, mir.MemInvariant},
		{in.Op == ir.OpLoad && tr.layout.Dereferenceable(pointer, tr.layout.StoreSize(in.Ty), in.Align),
			mir.MemDereferenceable},
	} {
		if mark.holds {
			m.Flags |= mark.flag
		}
	}
	return m
}

// Offset adds a constant to a pointer, if that is not zero.
func Offset(b *mir.Builder, pointer mir.Reg, bytes int) mir.Reg {
	if bytes == 0 {
		return pointer
	}
	t := b.F.Type(pointer)
	sum := b.F.NewReg(t)
	return b.Op(op.G_PTR_ADD, mir.Into(sum), pointer,
		b.Constant(mir.Scalar(b.F.Module.Layout.IndexBits(t.AddrSpace())), int64(bytes)))
}

// transfer loads or stores each piece of a value.
func (tr *translator) transfer(in *ir.Instr) {
	value := ir.Value(in)
	pointer := in.Args[len(in.Args)-1]
	flags := mir.MemLoad
	if in.Op == ir.OpStore {
		value, flags = in.Args[0], mir.MemStore
	}
	regs, whole := tr.regs(value), tr.access(in, pointer, flags)
	for i, piece := range Pieces(tr.layout, value.Type()) {
		address, m := Offset(tr.b, tr.reg(pointer), piece.Offset), whole.Part(int64(piece.Offset), piece.Type)
		m.BaseAlign = m.Align()
		if len(regs) == 1 {
			m.Range = in.Metadata.Get("range")
		}
		if in.Op == ir.OpStore {
			tr.b.Store(regs[i], address, m)
		} else {
			tr.b.Load(op.G_LOAD, mir.Into(regs[i]), address, m)
		}
	}
}

func (tr *translator) atomic(in *ir.Instr) {
	// Both lists of operations are in one order.
	code := op.G_ATOMICRMW_XCHG + op.Code(in.RMW)
	if in.Op == ir.OpCmpXchg {
		code = op.G_ATOMIC_CMPXCHG_WITH_SUCCESS
	}
	refuseBFloat(in)
	m := tr.access(in, in.Args[0], mir.MemLoad|mir.MemStore)
	m.Type = TypeOf(tr.layout, in.Args[1].Type())
	tr.b.Emit(code, intos(tr.regs(in)), mir.Uses(tr.all(in.Args)...)).Mem = []*mir.MemOperand{m}
}

func intos(regs []mir.Reg) []mir.Dst {
	dsts := make([]mir.Dst, len(regs))
	for i, r := range regs {
		dsts[i] = mir.Into(r)
	}
	return dsts
}

// block translates memcpy, memmove and memset.
func (tr *translator) block(in *ir.Instr, code op.Code) {
	if c, ok := in.Args[1].(*ir.Const); ok && c.IsUndef() {
		return
	}
	args, narrowest := tr.all(in.Args[:3]), 1<<30
	for _, r := range args {
		if t := tr.f.Type(r); t.IsPointer() {
			narrowest = min(narrowest, t.Bits())
		}
	}
	if tr.f.Bits(args[2]) != narrowest {
		args[2] = tr.b.Resize(op.G_ZEXT, mir.Scalar(narrowest), args[2])
	}
	mi := tr.b.Instr(code, mir.Uses(args...)...)
	if code != op.G_MEMCPY_INLINE {
		mi.Add(mir.Imm(int(in.Flags&ir.Tail) / int(ir.Tail)))
	}
	for i, flags := range [...]mir.MemFlags{mir.MemStore, mir.MemLoad} {
		if !in.Args[i].Type().IsPointer() {
			break
		}
		m := Describe(in, in.Args[i], max(int(in.ArgAttrs(i).Int("align")), 1))
		m.Flags, m.Type = flags, mir.S8
		if in.Args[3].(*ir.Const).Bits != 0 {
			m.Flags |= mir.MemVolatile
		}
		_, sized := in.Args[2].(*ir.Const)
		if sized && flags == mir.MemLoad && tr.target.MemFlags(in, in.Args[i])&mir.MemInvariant != 0 {
			m.Flags |= mir.MemInvariant | mir.MemDereferenceable
		}
		mi.Mem = append(mi.Mem, m)
	}
}
