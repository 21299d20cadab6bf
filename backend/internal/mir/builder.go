package mir

import (
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Dst says where a result goes: a Type or a RegInfo asks for a new register, and Into names an existing one.
type Dst interface{ isDst() }

// Into is a Dst that is an existing register.
type Into Reg

func (Type) isDst()    {}
func (RegInfo) isDst() {}
func (Into) isDst()    {}

// InClass asks for a new register of a class.
func InClass(c *target.RegClass) RegInfo { return RegInfo{Class: c} }

// InBank asks for a new register of a bank and a type.
func InBank(b *target.Bank, t Type) RegInfo { return RegInfo{Bank: b, Type: t} }

// DstInfo gives the type, class and bank that the register for d has or will have.
func (f *Function) DstInfo(d Dst) RegInfo { return f.resultFor(d).RegInfo }

// Result is a Dst in a form that can be stored without an allocation.
type Result struct {
	RegInfo
	// Reg is the register, if it Exists.
	Reg    Reg
	Exists bool
}

func (f *Function) resultFor(d Dst) Result {
	switch d := d.(type) {
	case Type:
		return Result{RegInfo: RegInfo{Type: d}}
	case RegInfo:
		return Result{RegInfo: d}
	case Into:
		return Result{RegInfo: f.RegInfo(Reg(d)), Reg: Reg(d), Exists: true}
	}
	return Result{}
}

// Existing gives the register that d names, unless it asks for a new one.
func Existing(d Dst) (Reg, bool) {
	r, ok := d.(Into)
	return Reg(r), ok
}

// Builder inserts instructions at one place.
type Builder struct {
	F     *Function
	Block *Block
	// Before is the instruction that new ones precede; nil means the end of Block.
	Before *Instr
	// Flags go on each new instruction; see With.
	Flags  Flags
	Folder Folder
}

// Before gives a builder that inserts before mi.
func Before(mi *Instr) *Builder { return &Builder{F: mi.Func(), Block: mi.block, Before: mi} }

// After gives a builder that inserts behind mi.
func After(mi *Instr) *Builder { return &Builder{F: mi.Func(), Block: mi.block, Before: mi.next} }

// AfterDef gives a builder that inserts as early as the virtual register r can be read: behind its definition and any
// phis.
func AfterDef(f *Function, r Reg) *Builder {
	def := f.Def(r)
	if def.Op.IsPhi() {
		return At(def.block, def.block.FirstNonPhi())
	}
	return After(def)
}

// At gives a builder that inserts into block before the instruction before; nil means the end.
func At(block *Block, before *Instr) *Builder {
	return &Builder{F: block.fn, Block: block, Before: before}
}

// SetBefore moves the insertion point before mi.
func (b *Builder) SetBefore(mi *Instr) { b.Block, b.Before = mi.block, mi }

// SetAfter moves the insertion point behind mi.
func (b *Builder) SetAfter(mi *Instr) { b.Block, b.Before = mi.block, mi.next }

// With gives a builder for one call that puts flags on what it builds: b.With(flags).Op(...).
func (b *Builder) With(flags Flags) *Builder {
	c := *b
	c.Flags = flags
	return &c
}

// Instr inserts an instruction with these operands, results included, and the opcode's implicit ones. It never folds.
func (b *Builder) Instr(code op.Code, operands ...Operand) *Instr { return b.Emit(code, nil, operands) }

// Build inserts an instruction, or lets the Folder answer.
func (b *Builder) Build(code op.Code, dsts []Dst, srcs ...Operand) *Instr {
	if !b.folds(code) {
		return b.Emit(code, dsts, srcs)
	}
	q := b.request(code, srcs)
	for _, d := range dsts {
		q.Results = append(q.Results, b.F.resultFor(d))
	}
	return b.submit(q)
}

// Emit inserts exactly the instruction asked for.
func (b *Builder) Emit(code op.Code, dsts []Dst, srcs []Operand) *Instr {
	mi := b.F.newInstr(code, len(dsts)+len(srcs))
	for _, d := range dsts {
		r, exists := Existing(d)
		if !exists {
			r = b.F.NewRegWith(b.F.DstInfo(d))
		}
		mi.pushResult(r)
	}
	return b.complete(mi, srcs)
}

// complete gives a new instruction the operands that follow its results, and inserts it.
func (b *Builder) complete(mi *Instr, srcs []Operand) *Instr {
	mi.Flags = b.Flags
	for len(srcs) > 0 && !srcs[0].Is(Implicit) {
		mi.push(&srcs[0])
		srcs = srcs[1:]
	}
	if !mi.Is(target.Generic) {
		mi.ApplyConstraints()
	}
	mi.AddImplicit()
	for i := range srcs {
		mi.push(&srcs[i])
	}
	mi.Notes = b.F.Cause
	if mi.Notes == nil && b.Before != nil {
		mi.Notes = b.Before.Location()
	}
	b.Block.Insert(mi, b.Before)
	return mi
}

// Uses turns registers into operands that read them.
func Uses(regs ...Reg) []Operand { return usesIn(nil, regs) }

// usesIn is Uses into room, which is zero, if that is long enough.
func usesIn(room []Operand, regs []Reg) []Operand {
	if len(room) < len(regs) {
		room = make([]Operand, len(regs))
	}
	for i, r := range regs {
		room[i].Kind, room[i].reg = KindReg, r
	}
	return room[:len(regs)]
}

// Value builds an instruction with one result, and gives its register.
func (b *Builder) Value(code op.Code, dst Dst, srcs ...Operand) Reg {
	return b.Build(code, []Dst{dst}, srcs...).Reg(0)
}

// Op builds an instruction with one result from registers, and gives the result.
func (b *Builder) Op(code op.Code, dst Dst, srcs ...Reg) Reg {
	var few [4]Operand
	return b.Build(code, []Dst{dst}, usesIn(few[:], srcs)...).Reg(0)
}

// Op2 builds an instruction with two results, such as G_UADDO, from registers.
func (b *Builder) Op2(code op.Code, first, second Dst, srcs ...Reg) (Reg, Reg) {
	var few [4]Operand
	mi := b.Build(code, []Dst{first, second}, usesIn(few[:], srcs)...)
	return mi.Reg(0), mi.Reg(1)
}

// Copy builds a COPY.
func (b *Builder) Copy(dst Dst, src Reg) Reg {
	return b.Emit(op.COPY, []Dst{dst}, []Operand{{Kind: KindReg, reg: src}}).Reg(0)
}

// Undef builds a G_IMPLICIT_DEF.
func (b *Builder) Undef(dst Dst) Reg { return b.Value(op.G_IMPLICIT_DEF, dst) }

// Constant builds an integer, or a vector that has it in each lane.
func (b *Builder) Constant(dst Dst, v int64) Reg {
	return b.Literal(dst, Int(b.F.DstInfo(dst).Type.ElemBits(), v))
}

// FConstant builds the floating-point number nearest to v, or a vector that has it in each lane.
func (b *Builder) FConstant(dst Dst, v float64) Reg {
	format := FloatOf(b.F.DstInfo(dst).Type.ElemBits())
	return b.Literal(dst, Float(format, format.Encode(v)))
}

// Literal builds a G_CONSTANT or G_FCONSTANT from its operand, or a vector that has it in each lane.
func (b *Builder) Literal(dst Dst, value Operand) Reg {
	code := op.G_CONSTANT
	if value.Kind == KindFloat {
		code = op.G_FCONSTANT
	}
	if t := b.F.DstInfo(dst).Type; t.IsVector() {
		return b.Splat(dst, b.Value(code, t.Elem(), value))
	}
	return b.Value(code, dst, value)
}

// Splat builds a vector that has src in each lane.
func (b *Builder) Splat(dst Dst, src Reg) Reg {
	lanes := make([]Operand, b.F.DstInfo(dst).Type.Lanes())
	for i := range lanes {
		lanes[i] = Use(src)
	}
	return b.Value(op.G_BUILD_VECTOR, dst, lanes...)
}

// Compare builds a G_ICMP or a G_FCMP.
func (b *Builder) Compare(p Predicate, dst Dst, x, y Reg) Reg {
	code := op.G_FCMP
	if p.IsInt() {
		code = op.G_ICMP
	}
	return b.Value(code, dst, Pred(p), Use(x), Use(y))
}

// Resize builds the extension ext, a G_TRUNC or a COPY, as the widths of dst and src demand.
func (b *Builder) Resize(ext op.Code, dst Dst, src Reg) Reg {
	switch to, from := b.F.DstInfo(dst).Type.Bits(), b.F.Type(src).Bits(); {
	case to < from:
		ext = op.G_TRUNC
	case to == from:
		ext = op.COPY
	}
	return b.Op(ext, dst, src)
}

// Cast builds the conversion between two types of one width: a COPY, G_PTRTOINT, G_INTTOPTR or G_BITCAST.
func (b *Builder) Cast(dst Dst, src Reg) Reg {
	code := op.G_BITCAST
	switch to, from := b.F.DstInfo(dst).Type, b.F.Type(src); {
	case to == from:
		code = op.COPY
	case to.Lanes() != from.Lanes():
	case from.HasPointers() && !to.HasPointers():
		code = op.G_PTRTOINT
	case to.HasPointers() && !from.HasPointers():
		code = op.G_INTTOPTR
	}
	return b.Op(code, dst, src)
}

// Merge joins pieces, lowest first, with the G_MERGE_VALUES, G_BUILD_VECTOR or G_CONCAT_VECTORS that the types call
// for.
func (b *Builder) Merge(dst Dst, pieces ...Reg) Reg {
	code := op.G_MERGE_VALUES
	if b.F.DstInfo(dst).Type.IsVector() {
		code = op.G_BUILD_VECTOR
		if b.F.Type(pieces[0]).IsVector() {
			code = op.G_CONCAT_VECTORS
		}
	}
	return b.Op(code, dst, pieces...)
}

// Unmerge splits src into new registers like piece, lowest first.
func (b *Builder) Unmerge(piece Dst, src Reg) []Reg {
	q, each := b.request(op.G_UNMERGE_VALUES, []Operand{Use(src)}), b.F.resultFor(piece)
	n := b.F.Type(src).Bits() / each.Type.Bits()
	for range n {
		q.Results = append(q.Results, each)
	}
	return b.submit(q).Regs(0, n)
}

// UnmergeInto splits src into existing registers, lowest first.
func (b *Builder) UnmergeInto(pieces []Reg, src Reg) *Instr {
	q := b.request(op.G_UNMERGE_VALUES, []Operand{Use(src)})
	for _, r := range pieces {
		q.Results = append(q.Results, Result{RegInfo: b.F.RegInfo(r), Reg: r, Exists: true})
	}
	return b.submit(q)
}

// Load builds a G_LOAD, G_SEXTLOAD or G_ZEXTLOAD.
func (b *Builder) Load(code op.Code, dst Dst, address Reg, mem *MemOperand) Reg {
	mi := b.Emit(code, []Dst{dst}, []Operand{Use(address)})
	mi.Mem = []*MemOperand{mem}
	return mi.Reg(0)
}

// Store builds a G_STORE.
func (b *Builder) Store(value, address Reg, mem *MemOperand) *Instr {
	mi := b.Instr(op.G_STORE, Use(value), Use(address))
	mi.Mem = []*MemOperand{mem}
	return mi
}

// Call builds the form of G_INTRINSIC that suits the function.
func (b *Builder) Call(id target.Intrinsic, dsts []Dst, args ...Operand) *Instr {
	srcs := append(make([]Operand, 0, 8), Intrinsic(id))
	return b.Emit(b.F.Target.IntrinsicDesc(id).Opcode(), dsts, append(srcs, args...))
}

// WithinObject gives the flags of a G_PTR_ADD that stays within its object. That is recorded only for generic pointers,
// whose address tells which memory is meant.
func (b *Builder) WithinObject(pointer Type) Flags {
	if b.F.FromIR && pointer.AddrSpace() == 0 {
		return InBounds
	}
	return 0
}
