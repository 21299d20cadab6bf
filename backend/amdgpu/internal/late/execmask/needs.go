package execmask

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// modes is a set of the ways in which the exec mask can stand to the live lanes of a pixel shader.
type modes uint8

const (
	// exact runs the live lanes only.
	exact modes = 1 << iota
	// quads also runs the helper lanes of each quad that has a live one, so that derivatives can be taken.
	quads
	// strictQuads and wholeWave do so for all active quads, or for all lanes, whatever control flow has switched off.
	strictQuads
	wholeWave

	strict  = strictQuads | wholeWave
	anyMode = exact | quads | strict
)

type instrNeeds struct {
	// needs is what it must run in, unless that is barred; marked is all that was asked of it.
	needs, barred, marked modes
	// after is what the instructions behind it need.
	after modes
}

type blockNeeds struct{ needs, before, after modes }

// An analysis finds the mode that each instruction needs. A need passes from an instruction to those that compute its
// inputs; and a branch or a private store needs quads if anything behind it does.
type analysis struct {
	*fn.Func
	instrs map[*mir.Instr]*instrNeeds
	blocks []blockNeeds
	// all is every mode that anything needs.
	all           modes
	pendingInstrs []*mir.Instr
	pendingBlocks []*mir.Block
	followed      map[inflow]bool
}

// An inflow is some lanes of a register at the end of a block, whose writers need a mode.
type inflow struct {
	block *mir.Block
	reg   mir.Reg
	lanes uint32
	mode  modes
}

func (a *analysis) of(mi *mir.Instr) *instrNeeds {
	if a.instrs[mi] == nil {
		a.instrs[mi] = &instrNeeds{}
	}
	return a.instrs[mi]
}

func (a *analysis) mark(mi *mir.Instr, mode modes) {
	n := a.of(mi)
	n.marked |= mode
	if mode &^= n.barred; n.needs&mode != mode {
		n.needs |= mode
		a.pendingInstrs = append(a.pendingInstrs, mi)
	}
}

func (a *analysis) markInputs(mi *mir.Instr, mode modes) {
	for i := range mi.Len() {
		if o := mi.Operand(i); o.IsUse() {
			a.markInput(o, mode)
		}
	}
}

func (a *analysis) lanesOf(o *mir.Operand) uint32 {
	if o.Reg().IsPhysical() {
		return 1
	}
	return live.Lanes(a.Function, o.Sub, live.NumLanes(a.Function, o.Reg()))
}

func (a *analysis) markInput(o *mir.Operand, mode modes) {
	r := o.Reg()
	if r != target.NoReg && !o.Is(mir.Undef) && (r.IsVirtual() || !isa.Overlap(r, isa.EXEC) && r != isa.Mode) {
		mi := o.Parent()
		a.markWriters(inflow{mi.Block(), r, a.lanesOf(o), mode}, mi.Prev())
	}
}

// markWriters marks the instructions, from one backwards, whose results reach a read.
func (a *analysis) markWriters(in inflow, from *mir.Instr) {
	for mi := from; mi != nil; mi = mi.Prev() {
		for i := range mi.Len() {
			o := mi.Operand(i)
			same := o.Reg() == in.reg || in.reg.IsPhysical() && o.Reg().IsPhysical() && isa.Overlap(o.Reg(), in.reg)
			if o.IsDef() && same && a.lanesOf(o)&in.lanes != 0 {
				a.mark(mi, in.mode)
				in.lanes &^= a.lanesOf(o)
			}
		}
		if in.lanes == 0 {
			return
		}
	}
	for _, in.block = range in.block.Preds {
		if !a.followed[in] {
			a.followed[in] = true
			a.markWriters(in, in.block.Last())
		}
	}
}

// hasVisibleEffect reports whether helper lanes must not run an instruction.
func hasVisibleEffect(info *isa.Info) bool {
	return info.Has(isa.Exact) || info.Is(target.MayStore) && (info.Encoding == isa.Flat || info.Encoding == isa.Global)
}

// readsArgumentsInPlace reports whether all vector inputs of mi are arguments that lie where it needs them, so that
// helper lanes have them without running anything.
func (a *analysis) readsArgumentsInPlace(mi *mir.Instr) bool {
	for i := range mi.Len() {
		r := mi.Reg(i)
		if !mi.Operand(i).IsUse() || !r.IsVirtual() || a.IsSGPR(r) {
			continue
		}
		starts := map[int]bool{}
		for o := range a.Mentions(r) {
			from := o.Parent()
			if from == mi {
				continue
			}
			if !o.IsDef() || from.Op != op.COPY || !from.Reg(1).IsPhysical() || !a.IsVGPR(from.Reg(1)) {
				return false
			}
			first, _ := isa.Slots(from.Reg(1))
			starts[first-o.Sub.Offset()/32] = true
		}
		if len(starts) != 1 {
			return false
		}
	}
	for before := mi.Prev(); before != nil; before = before.Prev() {
		if before.Op != op.COPY {
			return false
		}
	}
	return mi.Block() == a.Blocks[0]
}

func isDualSourceExport(f *fn.Func, mi *mir.Instr) bool {
	where := f.ImmArg(mi, isa.Target)
	return f.I(mi).Encoding == isa.Export && (where == isa.ExportDualSource || where == isa.ExportDualSource+1)
}

// seed notes what an instruction needs of itself.
func (a *analysis) seed(mi *mir.Instr) {
	info, block := a.I(mi), &a.blocks[mi.Block().Number]
	var own, inputs modes
	switch {
	case info.Image != nil && info.Image.Operation.QuadsIfComputed && a.readsArgumentsInPlace(mi):
	case info.Has(isa.NeedsWQM) && a.IR.CallConv == ir.CallAMDGPUPS && a.M.Has(subtarget.ExtendedImageInsts):
		inputs = quads
	case mi.Op == isa.WQM:
		own = quads
	case mi.Op == isa.STRICT_WWM:
		inputs = wholeWave
	case mi.Op == isa.STRICT_WQM, isDualSourceExport(a.Func, mi):
		inputs = strictQuads
	case info.Encoding == isa.LDSDIR:
		a.of(mi).needs |= strictQuads
		a.all |= strictQuads
		block.needs |= strictQuads
	case mi.Op == isa.V_SET_INACTIVE_B32:
		a.of(mi).barred = strict
		a.markInput(a.Arg(mi, isa.Src1), wholeWave)
	case mi.NumDefs() > 0 && mi.Reg(0).IsPhysical() && a.IsVGPR(mi.Reg(0)) && a.IR.Attrs.Has("amdgpu-ps-wqm-outputs"):
		own = quads
	}
	if hasVisibleEffect(info) {
		a.of(mi).barred = quads | strict
		block.needs |= exact
		block.before |= exact
		a.pendingBlocks = append(a.pendingBlocks, mi.Block())
		a.all |= exact
	}
	if own != 0 {
		a.mark(mi, own)
	}
	if inputs != 0 {
		a.markInputs(mi, inputs)
	}
	a.all |= own | inputs
}

func analyze(f *fn.Func) *analysis {
	a := &analysis{
		Func: f, instrs: map[*mir.Instr]*instrNeeds{}, blocks: make([]blockNeeds, f.BlockLimit()),
		followed: map[inflow]bool{},
	}
	for mi := range f.Instrs() {
		a.seed(mi)
	}
	if a.all&^exact == 0 {
		return a
	}
	for mi := range f.Instrs() {
		if a.all&quads != 0 && (mi.Op == isa.SOFT_WQM || mi.Op == isa.V_SET_INACTIVE_B32) {
			a.mark(mi, quads)
		}
	}
	for len(a.pendingInstrs)+len(a.pendingBlocks) > 0 {
		if n := len(a.pendingInstrs) - 1; n >= 0 {
			mi := a.pendingInstrs[n]
			a.pendingInstrs = a.pendingInstrs[:n]
			a.spreadFromInstr(mi)
		} else {
			b := a.pendingBlocks[0]
			a.pendingBlocks = a.pendingBlocks[1:]
			a.spreadFromBlock(b)
		}
	}
	return a
}

// needAfter notes what is needed behind an instruction.
func (a *analysis) needAfter(mi *mir.Instr, mode modes) {
	if mi != nil && a.of(mi).after&mode != mode {
		a.of(mi).after |= mode
		a.pendingInstrs = append(a.pendingInstrs, mi)
	}
}

// needAround notes what is needed on entry to a block, and behind it.
func (a *analysis) needAround(b *mir.Block, before, after modes) {
	if n := &a.blocks[b.Number]; n.before&before != before || n.after&after != after {
		n.before |= before
		n.after |= after
		a.pendingBlocks = append(a.pendingBlocks, b)
	}
}

func (a *analysis) spreadFromInstr(mi *mir.Instr) {
	n, b := a.of(mi), mi.Block()
	if n.after&^n.barred&quads != 0 && (mi.Is(target.Terminator) || a.I(mi).IsVMEM() && mi.Is(target.MayStore)) {
		n.needs = quads
	}
	a.blocks[b.Number].needs |= n.needs
	a.needAround(b, n.needs&quads, 0)
	a.needAfter(mi.Prev(), n.needs&^strict|n.after)
	if n.needs != 0 {
		a.markInputs(mi, n.needs)
	}
}

func (a *analysis) spreadFromBlock(b *mir.Block) {
	n := a.blocks[b.Number]
	a.needAfter(b.Last(), n.after)
	for _, pred := range b.Preds {
		if a.blocks[pred.Number].after&n.before != n.before {
			a.needAround(pred, n.before, n.before)
		}
	}
	for _, succ := range b.Succs {
		a.needAround(succ, n.after, 0)
	}
}
