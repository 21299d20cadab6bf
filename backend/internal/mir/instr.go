package mir

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/hashed"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Flags are the promises and marks on one instruction.
type Flags uint32

// The flags, in the order in which MIR prints them.
const (
	FrameSetup Flags = 1 << iota
	FrameDestroy
	NoNaNs
	NoInfs
	NoSignedZeros
	AllowReciprocal
	Contract
	ApproxFunc
	Reassoc
	NoUnsignedWrap
	NoSignedWrap
	Exact
	NoFPExcept
	NoMerge
	Unpredictable
	NoConvergent
	NonNeg
	Disjoint
	NoUnsignedSignedWrap
	SameSign
	// Bundled marks an instruction that belongs to the bundle of the one before it.
	Bundled
	// InBounds marks a G_PTR_ADD whose base and result lie in one object. MIR has no word for it.
	InBounds

	FastMath = NoNaNs | NoInfs | NoSignedZeros | AllowReciprocal | Contract | ApproxFunc | Reassoc
	// PoisonFlags are the promises whose breach makes the result poison.
	PoisonFlags = NoNaNs | NoInfs | NoUnsignedWrap | NoSignedWrap | NoUnsignedSignedWrap | Exact | NonNeg |
		Disjoint | SameSign
)

// Instr is one machine instruction, generic or selected.
type Instr struct {
	// Op is read freely; change it with SetOp.
	Op    op.Code
	Flags Flags
	Desc  *target.Desc
	// With those, these fill the one cache line that a walk over the instructions needs.
	ops        []Operand
	block      *Block
	prev, next *Instr

	Mem []*MemOperand
	// Notes holds rare attachments; nil for most instructions.
	Notes *Notes
	// Mark is scratch space for the running pass, such as a place in its worklist. It starts with any value.
	Mark int32
	// Position is the instruction's number in a live.Index, which alone sets it.
	Position int32
	// Line is the line of the input that the instruction was read from, or zero.
	Line int32
	// Vacated counts the places right before this one that instructions have left, by being erased or moved. The
	// register allocator counts them into the length of a life, as llc does.
	Vacated int32
	// Verified is the Digest with which the instruction last passed the verifier, which alone sets it.
	Verified hashed.Sum
	order    uint64
}

// Notes is the metadata attached to an instruction.
type Notes struct {
	DebugLoc, MMRA, PCSections *ir.MDNode
}

// Location gives notes that hold just the instruction's place in the source, or nil.
func (mi *Instr) Location() *Notes {
	switch n := mi.Notes; {
	case n == nil || n.DebugLoc == nil:
		return nil
	case *n == Notes{DebugLoc: n.DebugLoc}:
		return n
	default:
		return &Notes{DebugLoc: n.DebugLoc}
	}
}

// NewInstr makes an instruction that is in no block yet. It has just the given operands; see AddImplicit.
func (f *Function) NewInstr(code op.Code, operands ...Operand) *Instr {
	mi := f.newInstr(code, len(operands))
	for i := range operands {
		mi.push(&operands[i])
	}
	return mi
}

// NewInstrFor makes an instruction without operands, with room for so many.
func (f *Function) NewInstrFor(code op.Code, operands int) *Instr { return f.newInstr(code, operands) }

func (f *Function) newInstr(code op.Code, operands int) *Instr {
	desc := f.Target.Desc(code)
	room := max(operands, desc.NumListed())
	f.charge(1 + room)
	mi := f.instrs.New()
	f.census.note(code, desc)
	mi.Op = code
	mi.Desc = desc
	mi.ops = f.operands.Take(room)[:0]
	return mi
}

// Clone makes a copy of mi that is in no block yet.
func (f *Function) Clone(mi *Instr) *Instr {
	c := f.NewInstr(mi.Op, mi.ops...)
	for i := range mi.ops {
		c.ops[i].setTied(mi.ops[i].tied())
	}
	c.Flags, c.Mem, c.Notes, c.Line = mi.Flags&^Bundled, slices.Clip(mi.Mem), mi.Notes, mi.Line
	return c
}

// Block gives the block that holds mi; nil once it is erased.
func (mi *Instr) Block() *Block { return mi.block }

// Func gives the function that holds mi.
func (mi *Instr) Func() *Function { return mi.block.fn }

// Next gives the following instruction of the block, or nil.
func (mi *Instr) Next() *Instr { return mi.next }

// Prev gives the preceding instruction of the block, or nil.
func (mi *Instr) Prev() *Instr { return mi.prev }

// Precedes reports, in constant time, whether mi comes before other in their common block.
func (mi *Instr) Precedes(other *Instr) bool { return mi.order < other.order }

// SetOp changes the opcode of an instruction that is in a block, and nothing else.
func (mi *Instr) SetOp(code op.Code) {
	f := mi.Func()
	mi.Op, mi.Desc = code, f.Target.Desc(code)
	f.census.note(code, mi.Desc)
}

// Len counts the operands, implicit ones too.
func (mi *Instr) Len() int { return len(mi.ops) }

// Operands gives all operands. Index it to get an address; adding or removing an operand moves them.
func (mi *Instr) Operands() []Operand { return mi.ops }

// Operand gives operand i.
func (mi *Instr) Operand(i int) *Operand { return &mi.ops[i] }

// Named gives the operand with the role, or nil.
func (mi *Instr) Named(role target.Role) *Operand {
	if i := mi.Desc.Index(role); i >= 0 && i < len(mi.ops) {
		return &mi.ops[i]
	}
	return nil
}

// Reg gives the register of operand i, or NoReg.
func (mi *Instr) Reg(i int) Reg { return mi.ops[i].Reg() }

// Imm gives the number of operand i.
func (mi *Instr) Imm(i int) int64 { return mi.ops[i].Imm() }

// Type gives the type of operand i, or zero.
func (mi *Instr) Type(i int) Type { return mi.block.fn.Type(mi.Reg(i)) }

// Regs gives the registers of the operands from index from up to index to.
func (mi *Instr) Regs(from, to int) []Reg {
	regs := make([]Reg, to-from)
	for i := range regs {
		regs[i] = mi.Reg(from + i)
	}
	return regs
}

// NumDefs counts the explicit results, which lead the operands.
func (mi *Instr) NumDefs() int {
	n := 0
	for n < len(mi.ops) && mi.ops[n].Flags&(Define|Implicit) == Define {
		n++
	}
	return n
}

// NumExplicit counts the operands before the implicit ones.
func (mi *Instr) NumExplicit() int {
	n := len(mi.ops)
	for n > 0 && mi.ops[n-1].Is(Implicit) {
		n--
	}
	return n
}

// Intrinsic gives the function that a G_INTRINSIC, or a target's instruction of that shape, calls; otherwise zero.
func (mi *Instr) Intrinsic() target.Intrinsic {
	if n := mi.NumDefs(); n < len(mi.ops) && mi.ops[n].Kind == KindIntrinsic {
		return target.Intrinsic(mi.ops[n].Imm())
	}
	return 0
}

// Is reports whether the opcode has any of the properties.
func (mi *Instr) Is(flags target.Flags) bool { return mi.Desc.Flags&flags != 0 }

// Has reports whether the instruction carries all of the flags.
func (mi *Instr) Has(flags Flags) bool { return mi.Flags&flags == flags }

// Add appends operands; an explicit one goes before the implicit ones. It applies the opcode's ties and early clobbers.
func (mi *Instr) Add(operands ...Operand) *Instr {
	for _, o := range operands {
		at := len(mi.ops)
		if !o.Is(Implicit) && mi.Op != op.INLINEASM {
			at = mi.NumExplicit()
		}
		mi.InsertOperand(at, o)
		mi.applyConstraints(at)
	}
	return mi
}

func (mi *Instr) applyConstraints(i int) {
	o := &mi.ops[i]
	if i >= len(mi.Desc.Operands) || !o.IsReg() || o.Is(Implicit) {
		return
	}
	d := &mi.Desc.Operands[i]
	if d.Tied && o.IsUse() && mi.ops[d.TiedTo].IsDef() {
		mi.Tie(int(d.TiedTo), i)
	}
	if d.EarlyClobber {
		o.Flags |= EarlyClobber
	}
}

// ApplyConstraints marks the ties and early clobbers that the opcode asks for.
func (mi *Instr) ApplyConstraints() {
	for i := range min(len(mi.ops), len(mi.Desc.Operands)) {
		if d := &mi.Desc.Operands[i]; d.Tied || d.EarlyClobber {
			mi.applyConstraints(i)
		}
	}
}

// AddImplicit appends the implicit operands that the opcode has.
func (mi *Instr) AddImplicit() *Instr {
	for _, r := range mi.Desc.ImplicitDefs {
		mi.push(&Operand{Kind: KindReg, reg: r, Flags: Define | Implicit})
	}
	for _, r := range mi.Desc.ImplicitUses {
		mi.push(&Operand{Kind: KindReg, reg: r, Flags: Implicit})
	}
	return mi
}

// push appends o as it is.
func (mi *Instr) push(o *Operand) {
	last := mi.extend()
	last.Kind, last.Flags, last.Sub, last.reg = o.Kind, o.Flags, o.Sub, o.reg
	last.parent, last.prev = mi, nil
	if o.Kind == KindReg {
		last.number, last.link = 0, link{}
	} else {
		last.number, last.link = o.number, o.link
	}
	if mi.block != nil {
		mi.block.fn.link(last)
	}
}

// pushResult is push for a new instruction, whose room is still zero and which is in no block.
func (mi *Instr) pushResult(r Reg) {
	last := mi.extend()
	last.Kind, last.Flags, last.reg, last.parent = KindReg, Define, r, mi
}

func (mi *Instr) extend() *Operand {
	n := len(mi.ops)
	if n == cap(mi.ops) {
		mi.grow()
	}
	mi.ops = mi.ops[:n+1]
	return &mi.ops[n]
}

func (mi *Instr) grow() {
	var grown []Operand
	if room := max(len(mi.ops)+len(mi.ops)/2+1, mi.Desc.NumListed()); mi.block != nil {
		grown = mi.block.fn.operands.Take(room)[:len(mi.ops)]
		if b := mi.block; b.site != 0 {
			b.fn.atlas.sites[b.site].added.addOperands(grown)
		}
	} else {
		grown = make([]Operand, len(mi.ops), room)
	}
	for i := range mi.ops {
		moveOperand(&grown[i], &mi.ops[i])
	}
	mi.ops = grown
}

// InsertOperand makes o operand i.
func (mi *Instr) InsertOperand(i int, o Operand) {
	if i == len(mi.ops) {
		mi.push(&o)
		return
	}
	mi.push(&Operand{})
	for j := len(mi.ops) - 1; j > i; j-- {
		moveOperand(&mi.ops[j], &mi.ops[j-1])
	}
	mi.ops[i] = Operand{parent: mi}
	mi.shiftTies(i, 1)
	mi.ops[i].Set(o)
}

// RemoveOperand deletes operand i.
func (mi *Instr) RemoveOperand(i int) {
	mi.ops[i].Set(Operand{})
	for j := i + 1; j < len(mi.ops); j++ {
		moveOperand(&mi.ops[j-1], &mi.ops[j])
	}
	mi.ops = mi.ops[:len(mi.ops)-1]
	mi.shiftTies(i, -1)
}

// Truncate deletes the operands from index n on.
func (mi *Instr) Truncate(n int) {
	for len(mi.ops) > n {
		mi.RemoveOperand(len(mi.ops) - 1)
	}
}

func (mi *Instr) shiftTies(from, by int) {
	for i := range mi.ops {
		if partner, ok := mi.ops[i].TiedTo(); ok && partner >= from {
			mi.ops[i].setTied(partner + by + 1)
		}
	}
}

// Tie demands one register for the operands def and use.
func (mi *Instr) Tie(def, use int) {
	mi.ops[def].setTied(use + 1)
	mi.ops[use].setTied(def + 1)
}

// Untie lifts the tie of operand i, if it has one.
func (mi *Instr) Untie(i int) {
	if partner, ok := mi.ops[i].TiedTo(); ok {
		mi.ops[i].setTied(0)
		mi.ops[partner].setTied(0)
	}
}

// ReplaceReg renames old in all operands of mi.
func (mi *Instr) ReplaceReg(old, to Reg) {
	for i := range mi.ops {
		if mi.ops[i].Reg() == old {
			mi.ops[i].SetReg(to)
		}
	}
}

// Reads reports whether mi has an input that shares a bit with r.
func (mi *Instr) Reads(r Reg) bool { return mi.mention(r, 0) != nil }

// Writes reports whether mi has a result that shares a bit with r, or is a call that destroys it.
func (mi *Instr) Writes(r Reg) bool {
	if mask := mi.RegMask(); mask != nil && r.IsPhysical() && !mask.Preserves(r) {
		return true
	}
	return mi.mention(r, Define) != nil
}

// RegMask gives the registers that a call leaves alone; nil for any other instruction.
func (mi *Instr) RegMask() *target.RegMask {
	for i := 0; mi.Is(target.Call) && i < len(mi.ops); i++ {
		if o := &mi.ops[i]; o.Kind == KindRegMask {
			return o.RegMask()
		}
	}
	return nil
}

// DefOf gives the operand that writes r or a register that overlaps it, or nil.
func (mi *Instr) DefOf(r Reg) *Operand { return mi.mention(r, Define) }

func (mi *Instr) mention(r Reg, define RegFlags) *Operand {
	for i := range mi.ops {
		o := &mi.ops[i]
		if o.IsReg() && o.Flags&Define == define &&
			(o.reg == r || r.IsPhysical() && o.reg.IsPhysical() && o.reg.Overlaps(r)) {
			return o
		}
	}
	return nil
}

// HasOrderedMemory reports whether mi may touch memory in a way that must keep its order: volatile, atomic or unknown.
func (mi *Instr) HasOrderedMemory() bool {
	if !mi.Is(target.MayLoad | target.MayStore | target.Call | target.SideEffects) {
		return false
	}
	return len(mi.Mem) == 0 || slices.ContainsFunc(mi.Mem, func(m *MemOperand) bool { return !m.IsUnordered() })
}

// IsPure reports whether mi matters only through its results.
func (mi *Instr) IsPure() bool {
	switch {
	case mi.Is(target.MayStore | target.Call | target.Terminator | target.SideEffects),
		mi.Is(target.MayLoad) && mi.HasOrderedMemory(),
		mi.Is(target.MayRaiseFPException) && !mi.Has(NoFPExcept):
		return false
	}
	switch mi.Op {
	case op.CFI_INSTRUCTION, op.EH_LABEL, op.LIFETIME_START, op.LIFETIME_END, op.FAKE_USE:
		return false
	}
	return !mi.Op.IsDebug()
}

// IsDead reports whether mi is pure and writes only virtual registers that nothing reads.
func (mi *Instr) IsDead() bool {
	for i := range mi.ops {
		if o := &mi.ops[i]; o.IsDef() && (!o.reg.IsVirtual() || mi.Func().HasUses(o.reg)) {
			return false
		}
	}
	return mi.IsPure()
}
