// Package translate is the pass irtranslator: it turns a function of LLVM IR into generic machine instructions.
//
// A value becomes one register for each scalar or vector in it, so a struct has several. Blocks are taken in reverse
// post-order. Arguments and constants are collected in a block of their own, which joins the entry block at the end.
package translate

import (
	"fmt"
	"slices"

	"github.com/litrun/litrun/backend/internal/gisel/cse"
	"github.com/litrun/litrun/backend/internal/hashed"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
	"github.com/litrun/litrun/backend/internal/slab"
)

// Target is what the calling conventions and the instruction set add. One value serves one function.
type Target interface {
	// Arguments defines the registers of the parameters.
	Arguments(b *mir.Builder, params [][]mir.Reg)
	Return(b *mir.Builder, value []mir.Reg)
	// Call reports whether it made a tail call, which stands for the return too.
	Call(b *mir.Builder, call *ir.Instr, callee func() mir.Reg, args [][]mir.Reg, results []mir.Reg) bool
	// IsCall reports whether an intrinsic is one for Call to translate.
	IsCall(target.Intrinsic) bool
	// InlineAsm translates a call of inline assembly; arg gives the register of an argument, and results makes
	// those of the call.
	InlineAsm(b *mir.Builder, call *ir.Instr, arg func(i int) mir.Reg, results func() []mir.Reg)
	// IntrinsicMemory describes what an intrinsic accesses, or gives nil.
	IntrinsicMemory(call *ir.Instr, id target.Intrinsic) *mir.MemOperand
	// MemFlags gives the flags of an access that only the target can tell.
	MemFlags(access *ir.Instr, pointer ir.Value) mir.MemFlags
	// FusesWell reports whether a fused multiply-add is at least as fast as its two steps.
	FusesWell(mir.Type) bool
	// Finish sees the whole function.
	Finish()
}

type translator struct {
	// jumpedFrom is the last block that ended in a tail call.
	jumpedFrom *ir.Block

	f      *mir.Function
	layout *ir.Layout
	target Target
	// b builds the body, and entry the arguments and constants.
	b, entry *mir.Builder
	// locals and constants hold the registers of values, by their positive and their negative ir.Function.Number.
	locals    [][]mir.Reg
	constants hashed.Table[int32, []mir.Reg]
	lists     slab.Slab[mir.Reg]
	// outline numbers the blocks of the IR, and so their translations. It is nil in a function without a branch.
	outline *ir.Outline
	blocks  []*mir.Block
	// prologue is what entry points at.
	prologue mir.Builder
}

// Run fills f from f.IR.
func Run(f *mir.Function, t Target) {
	f.IR.Renumber()
	f.Blocks = slices.Grow(f.Blocks, 1+len(f.IR.Blocks))
	prologue := f.NewBlock(nil)
	table := cse.New(f, cse.ScopeFor(f.Options.OptLevel))
	f.Observer = table
	tr := mir.Kept[translator](f)
	tr.lists.Reset()
	tr.constants.Reset(0)
	*tr = translator{
		f: f, layout: f.Module.Layout, target: t, b: &table.Builder, entry: &tr.prologue, prologue: table.Builder,
		locals: tr.locals[:0], constants: tr.constants, lists: tr.lists, blocks: tr.blocks[:0],
	}
	tr.entry.Block, tr.locals = prologue, slices.Grow(tr.locals, f.IR.Size()+1)
	for n, block := range f.IR.Blocks {
		tr.blocks = append(tr.blocks, f.NewBlock(nil))
		tr.blocks[n].IR = block
	}
	params := mir.Scratch[[]mir.Reg](f, len(f.IR.Params))
	for i, p := range f.IR.Params {
		params[i] = tr.regs(p)
	}
	t.Arguments(tr.entry, params)
	first, failed := f.Blocks[1], true
	defer func() {
		if failed { // the prologue stays a block of its own
			prologue.AddSucc(first, mir.Certain)
		}
	}()

	if len(f.IR.Blocks[0].Succs()) == 0 {
		tr.body(0)
	} else {
		tr.bodies()
	}

	failed = false
	for mi := range prologue.Backward() {
		mi.MoveTo(first, first.First())
	}
	first.LiveIns = prologue.LiveIns
	f.RemoveBlock(prologue)
	t.Finish()
}

// Impossible ends the translation at an instruction that llc cannot translate either.
func Impossible(f *mir.Function, in *ir.Instr) {
	mir.StopOn(&mir.Failure{
		Remark: "gisel-irtranslator", Certain: true,
		Message: fmt.Sprintf("unable to translate instruction: %s: '  %s'", in.Op, ir.NewPrinter(f.Module).Instr(in)),
	})
}

// notesOf gives an instruction's place in the source, and its relaxations of the memory model; or nil.
func notesOf(in *ir.Instr) *mir.Notes {
	if len(in.Metadata) == 0 {
		return nil
	}
	notes := mir.Notes{DebugLoc: in.Metadata.Get("dbg"), MMRA: in.Metadata.Get("mmra")}
	if notes == (mir.Notes{}) {
		return nil
	}
	return &notes
}

// body translates the instructions of block n.
func (tr *translator) body(n int) {
	tr.b.Block = tr.blocks[n]
	for _, in := range tr.f.IR.Blocks[n].Instrs {
		tr.f.Cause = notesOf(in)
		tr.instr(tr.b, in, in)
	}
	tr.f.Cause = nil
}

// bodies translates and connects the blocks that can be reached.
func (tr *translator) bodies() {
	tr.outline = tr.f.IR.Outline()
	order := tr.outline.ReversePostOrder()
	for _, n := range order {
		tr.f.IR.LookAhead(n)
		tr.body(n)
		tr.connect(n)
	}
	if !tr.f.IR.MayHave(ir.OpPhi.Only()) {
		return
	}
	for _, n := range order {
		tr.f.IR.LookAhead(n)
		for _, in := range tr.f.IR.Blocks[n].Instrs {
			if in.Op == ir.OpPhi {
				tr.finishPhi(in)
			}
		}
	}
}

func (tr *translator) blockOf(b *ir.Block) *mir.Block { return tr.blocks[tr.outline.Number(b)] }

func (tr *translator) finishPhi(in *ir.Instr) {
	preds, results := tr.blockOf(in.Block).Preds, tr.regs(in)
	for i, source := range in.Blocks {
		from := tr.blockOf(source)
		if slices.Contains(in.Blocks[:i], source) || !slices.Contains(preds, from) {
			continue
		}
		for j, r := range tr.regs(in.Args[i]) {
			tr.f.Def(results[j]).Add(mir.Use(r), mir.Label(from))
		}
	}
}

// Piece is one scalar or vector within a value.
type Piece struct {
	IR     *ir.Type
	Type   mir.Type
	Offset int
}

// Pieces lists the parts of a value of type t, each of which gets a register.
func Pieces(layout *ir.Layout, t *ir.Type) []Piece {
	return appendPieces(make([]Piece, 0, 1), layout, t)
}

// appendPieces lets the one piece of most values stay on the stack of the caller of Pieces.
func appendPieces(pieces []Piece, layout *ir.Layout, t *ir.Type) []Piece {
	switch {
	case t == ir.Void:
		return pieces
	case !t.IsAggregate():
		return append(pieces, Piece{IR: t, Type: TypeOf(layout, t)})
	}
	return membersOf(layout, t)
}

func membersOf(layout *ir.Layout, t *ir.Type) []Piece {
	const limit = 1 << 18
	var pieces []Piece
	members := 0
	var add func(t *ir.Type, offset int)
	add = func(t *ir.Type, offset int) {
		members += t.NumElems()
		if members > limit {
			mir.Refusef("a value of more than %d members", limit)
		}
		if !t.IsAggregate() {
			pieces = append(pieces, Piece{IR: t, Type: TypeOf(layout, t), Offset: offset})
			return
		}
		for i := range t.NumElems() {
			add(t.ElemAt(i), offset+layout.Offset(t, i))
		}
	}
	add(t, 0)
	return pieces
}

// TypeOf gives the low-level type of a scalar or vector.
func TypeOf(layout *ir.Layout, t *ir.Type) mir.Type {
	switch {
	case t.IsVector() && !t.Scalable && t.Len <= mir.MaxLanes:
		return mir.Vector(t.Len, TypeOf(layout, t.Elem))
	case t.IsPointer():
		return mir.Pointer(t.AddrSpace, layout.PointerBits(t.AddrSpace))
	case t.IsInt() && t.Bits <= mir.MaxScalarBits, t.IsFloat() && t.Bits <= 64:
		return mir.Scalar(t.Bits)
	}
	mir.Refusef("the type %s", t)
	return 0
}

// at gives the place of a value's registers, which holds until the next call.
func (tr *translator) at(v ir.Value) *[]mir.Reg {
	n := tr.f.IR.Number(v)
	if n < 0 {
		return tr.constants.At(hashed.Sum(0).Add(uint64(n)), n)
	}
	if missing := int(n) + 1 - len(tr.locals); missing > 0 {
		tr.locals = append(tr.locals, make([][]mir.Reg, missing)...)
	}
	return &tr.locals[n]
}

// regs gives the registers of a value, and defines them in the prologue if it is a constant.
func (tr *translator) regs(v ir.Value) []mir.Reg {
	regs := *tr.at(v)
	if regs != nil {
		return regs
	}
	pieces := Pieces(tr.layout, v.Type()) // it refuses what is too large, also for a constant
	if c, ok := v.(*ir.Const); ok && c.Ty.IsAggregate() {
		for i := range c.Ty.NumElems() {
			regs = append(regs, tr.regs(tr.f.Module.Elem(c, i))...)
		}
		*tr.at(v) = regs
		return regs
	}
	regs = tr.lists.Take(len(pieces))
	for i, p := range pieces {
		regs[i] = tr.f.NewReg(p.Type)
	}
	*tr.at(v) = regs
	cause := tr.f.Cause
	tr.f.Cause = nil // a constant serves the whole function
	switch v := v.(type) {
	case *ir.Const:
		tr.constant(v, mir.Into(regs[0]))
	case *ir.Global, *ir.Function:
		tr.entry.Value(op.G_GLOBAL_VALUE, mir.Into(regs[0]), mir.Global(v, 0, 0))
	}
	tr.f.Cause = cause
	return regs
}

func (tr *translator) reg(v ir.Value) mir.Reg { return tr.regs(v)[0] }

func (tr *translator) into(v ir.Value) mir.Into { return mir.Into(tr.reg(v)) }

func (tr *translator) all(values []ir.Value) []mir.Reg {
	regs := tr.lists.Take(len(values))
	for i, v := range values {
		regs[i] = tr.reg(v)
	}
	return regs
}

var floatFormats = map[*ir.Type]mir.FloatFormat{
	ir.Half: mir.Half, ir.BFloat: mir.BFloat, ir.Float: mir.Single, ir.Double: mir.Double,
}

func (tr *translator) constant(c *ir.Const, dst mir.Into) {
	switch b := tr.entry; {
	case c.Kind == ir.ConstInt && c.Ty.Bits <= 64:
		b.Literal(dst, mir.Int(c.Ty.Bits, int64(c.Bits)))
	case c.Kind == ir.ConstInt:
		b.Literal(dst, mir.BigInt(c.Ty.Bits, c.Big()))
	case c.Kind == ir.ConstFloat:
		b.Literal(dst, mir.Float(floatFormats[c.Ty], c.Bits))
	case c.IsUndef():
		b.Undef(dst)
	case c.Kind == ir.ConstNull:
		b.Constant(dst, 0)
	case c.Kind == ir.ConstExpr:
		tr.instr(b, c.Expr, c)
	case !c.Ty.IsVector():
		mir.Refusef("the constant %s", c)
	case c.Ty.Len == 1:
		b.Copy(dst, tr.reg(tr.f.Module.Elem(c, 0)))
	default:
		lanes := make([]mir.Reg, c.Ty.Len)
		for i := range lanes {
			lanes[i] = tr.reg(tr.f.Module.Elem(c, i))
		}
		b.Op(op.G_BUILD_VECTOR, dst, lanes...)
	}
}

// alias lets a value be the registers of another; one that has its own already, as a phi's input may, gets copies.
func (tr *translator) alias(b *mir.Builder, v ir.Value, regs []mir.Reg) {
	own := *tr.at(v)
	if own == nil {
		*tr.at(v) = regs
	}
	for i, r := range own {
		b.Copy(mir.Into(r), regs[i])
	}
}
