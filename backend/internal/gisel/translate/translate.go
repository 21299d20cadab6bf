// Package translate is the pass irtranslator: it turns a function of LLVM IR into generic machine instructions.
//
// A value becomes one register for each scalar or vector in it, so a struct has several. Blocks are taken in reverse
// post-order. Arguments and constants are collected in a block of their own, which joins the entry block at the end.
package translate

import (
	"fmt"
	"slices"

	"github.com/litrun/litrun/backend/internal/gisel/cse"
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
	values   *ir.Table[[]mir.Reg]
	lists    slab.Slab[mir.Reg]
	blocks   map[*ir.Block]*mir.Block
	phis     map[*ir.Instr][]*mir.Instr
}

// Run fills f from f.IR.
func Run(f *mir.Function, t Target) {
	f.IR.Renumber()
	prologue := f.NewBlock(nil)
	table := cse.New(f, cse.ScopeFor(f.Options.OptLevel))
	entry := table.Builder
	entry.Block, f.Observer = prologue, table
	tr := &translator{f: f, layout: f.Module.Layout, target: t, b: &table.Builder, entry: &entry,
		values: ir.NewTable[[]mir.Reg](f.IR), blocks: map[*ir.Block]*mir.Block{}, phis: map[*ir.Instr][]*mir.Instr{}}
	for _, block := range f.IR.Blocks {
		tr.blocks[block] = f.NewBlock(nil)
		tr.blocks[block].IR = block
	}
	params := make([][]mir.Reg, len(f.IR.Params))
	for i, p := range f.IR.Params {
		params[i] = tr.regs(p)
	}
	t.Arguments(tr.entry, params)
	// A translation that fails leaves the prologue in place.
	first := f.Blocks[1]
	prologue.AddSucc(first, mir.Certain)

	graph := f.IR.Graph()
	odds, order := newOdds(f, graph), graph.ReversePostOrder()
	for _, n := range order {
		block := f.IR.Blocks[n]
		tr.b.Block = tr.blocks[block]
		for _, in := range block.Instrs {
			f.Cause = notesOf(in)
			tr.instr(tr.b, in, in)
		}
		f.Cause = nil
		odds.connect(n, tr.blocks)
	}
	for _, n := range order {
		for _, in := range f.IR.Blocks[n].Instrs {
			tr.finishPhi(in)
		}
	}

	prologue.RemoveSucc(first)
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

func (tr *translator) finishPhi(in *ir.Instr) {
	var seen []*ir.Block
	for i := 0; in.Op == ir.OpPhi && i < len(in.Args); i++ {
		from := in.Blocks[i]
		if slices.Contains(seen, from) || !slices.Contains(tr.blocks[in.Block].Preds, tr.blocks[from]) {
			continue
		}
		seen = append(seen, from)
		for j, r := range tr.regs(in.Args[i]) {
			tr.phis[in][j].Add(mir.Use(r), mir.Label(tr.blocks[from]))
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
	switch {
	case t == ir.Void:
		return nil
	case !t.IsAggregate():
		return []Piece{{IR: t, Type: TypeOf(layout, t)}}
	}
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

// regs gives the registers of a value, and defines them in the prologue if it is a constant.
func (tr *translator) regs(v ir.Value) []mir.Reg {
	regs := tr.values.Get(v)
	if regs != nil {
		return regs
	}
	pieces := []Piece{{}}
	if t := v.Type(); t == ir.Void || t.IsAggregate() {
		pieces = Pieces(tr.layout, t) // it refuses what is too large, also for a constant
	} else {
		pieces[0].Type = TypeOf(tr.layout, t)
	}
	if c, ok := v.(*ir.Const); ok && c.Ty.IsAggregate() {
		for i := range c.Ty.NumElems() {
			regs = append(regs, tr.regs(tr.f.Module.Elem(c, i))...)
		}
		tr.values.Set(v, regs)
		return regs
	}
	regs = tr.lists.Take(len(pieces))
	for i, p := range pieces {
		regs[i] = tr.f.NewReg(p.Type)
	}
	tr.values.Set(v, regs)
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
	regs := make([]mir.Reg, len(values))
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
	own := tr.values.Get(v)
	if own == nil {
		tr.values.Set(v, regs)
	}
	for i, r := range own {
		b.Copy(mir.Into(r), regs[i])
	}
}
