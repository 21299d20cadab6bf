package prepare

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/iropt"
	"github.com/litrun/litrun/backend/internal/ir/structurize"
	"github.com/litrun/litrun/backend/internal/mir"
)

// divergentBranches lists the two-way branches on which lanes may disagree, each after those that dominate it.
func divergentBranches(f *fn.Func) []*ir.Instr {
	if len(f.IR.Blocks) == 1 {
		return nil
	}
	var branches []*ir.Instr
	varies := divergent(f)
	for _, n := range f.IR.Graph().Order() {
		if t := f.IR.Blocks[n].Terminator(); len(t.Blocks) > 1 && varies.Get(t) {
			branches = append(branches, t)
		}
	}
	return branches
}

// Structurize is the pass structurizecfg. Control flow on which all lanes agree needs no reshaping, but gets it as in
// llc, where it may keep several returns.
func Structurize(f *fn.Func) {
	if len(f.IR.Blocks) == 1 {
		return
	}
	diverges := len(divergentBranches(f)) > 0
	if !structurize.Possible(f.IR) {
		if diverges {
			mir.Refusef("divergent control flow with indirectbr, callbr or invoke")
		}
		return
	}
	structurize.GiveLoopsAnExit(f.IR)
	if diverges {
		iropt.Bypass(f.IR, structurize.UnifyEnds(f.IR, func(b *ir.Builder) {
			b.Call("llvm.amdgcn.unreachable", ir.Void)
		}))
	}
	structurize.Run(f.IR)
	keepUniformValues(f)
	if f.Options.OptLevel > 0 {
		iropt.RemoveDead(f.IR, effectsOf(f))
	}
}

// keepUniformValues replaces a phi of a uniform value and poison by the value. The wave has one register for it, which
// must survive the side of the branch on which other lanes have no use for it.
func keepUniformValues(f *fn.Func) {
	var varies *ir.Table[bool]
	shape, replaced := f.IR.Shape(), map[ir.Value]ir.Value{}
	for _, n := range shape.Order() {
		for _, phi := range f.IR.Blocks[n].Phis() {
			v := phi.SoleInput()
			def, _ := v.(*ir.Instr)
			if v == nil || len(phi.Args) == 1 ||
				def != nil && (def.Block == phi.Block || !shape.Dominates(def.Block, phi.Block)) {
				continue
			}
			if varies == nil {
				varies = divergent(f)
			}
			if !varies.Of(phi) {
				replaced[phi] = v
			}
		}
	}
	f.IR.Replace(replaced)
}

// AnnotateControlFlow is the pass si-annotate-control-flow. It puts the intrinsics around each divergent branch that
// become the updates of the exec mask.
func AnnotateControlFlow(f *fn.Func) {
	branches, m := divergentBranches(f), f.Module
	if len(branches) == 0 {
		return
	}
	separateJoins(f.IR, branches)
	mask := m.IntType(f.FI.Subtarget.WaveSize())
	suffix, pair := "."+mask.Mangled(), m.StructType(false, ir.I1, mask)
	shape := f.IR.Shape()
	uses := f.IR.UseCounts()
	// closing holds, for each join, the call that restores exec there and the block whose branch it closes.
	type open struct {
		end  *ir.Instr
		from *ir.Block
	}
	closing := map[*ir.Block]open{}
	for _, branch := range branches {
		b := ir.Before(branch)
		here := branch.Block
		join := branch.Blocks[1]
		var saved ir.Value
		switch outer := closing[here]; {
		case shape.Dominates(join, here):
			// llc lists the inputs in the opposite order of the other phis.
			var order []*ir.Block
			if others := join.Phis(); len(others) > 0 {
				order = others[0].Blocks
			} else {
				for _, n := range shape.Preds[shape.Number(join)] {
					order = append(order, shape.Blocks[n])
				}
			}
			finished := join.NewPhi(mask)
			at := b
			if _, constant := branch.Args[0].(*ir.Const); !constant && !shape.Varies(branch.Args[0], shape.Loop(join)) {
				at = ir.AfterPhis(join)
			}
			saved = at.Call("llvm.amdgcn.if.break"+suffix, mask, branch.Args[0], finished)
			for _, pred := range slices.Backward(order) {
				if pred == here {
					finished.AddIncoming(saved, pred)
				} else {
					finished.AddIncoming(m.Zero(mask), pred)
				}
			}
			branch.Args[0], join = b.Call("llvm.amdgcn.loop"+suffix, ir.I1, saved), branch.Blocks[0]
		case outer.end != nil && isElse(branch, outer.from) && uses.Get(branch.Args[0]) == 1:
			outer.end.Remove()
			branch.Args[0].(*ir.Instr).Remove()
			call := b.Call("llvm.amdgcn.else"+suffix+suffix, pair, outer.end.Args[0])
			branch.Args[0], saved = b.Member(call, 0), b.Member(call, 1)
		default:
			call := b.Call("llvm.amdgcn.if"+suffix, pair, branch.Args[0])
			branch.Args[0], saved = b.Member(call, 0), b.Member(call, 1)
		}
		closing[join] = open{ir.AfterPhis(join).Call("llvm.amdgcn.end.cf"+suffix, ir.Void, saved), here}
	}
}

// separateJoins gives the branches that would end at the head of a loop a block before it, since the exec mask must not
// be restored in every round.
func separateJoins(f *ir.Function, branches []*ir.Instr) {
	shape := f.Shape()
	for _, branch := range branches {
		join := branch.Blocks[1]
		if shape.Dominates(join, branch.Block) {
			join = branch.Blocks[0]
		}
		if loop := shape.Loop(join); loop != nil && shape.Blocks[loop.Header] == join {
			iropt.AddPreheader(shape, loop, join.Name+"endcf.split", join)
		}
	}
}

// isElse reports whether a branch is taken by exactly the lanes that skipped the region of an earlier one. Its block
// may hold nothing else, since until the branch only the other lanes are on.
func isElse(branch *ir.Instr, earlier *ir.Block) bool {
	phi, _ := branch.Args[0].(*ir.Instr)
	if !slices.Contains(branch.Block.Phis(), phi) || len(branch.Block.Instrs) != len(branch.Block.Phis())+2 ||
		len(phi.Args) < 2 {
		return false
	}
	m := earlier.Func.Module
	for i, v := range phi.Args {
		if skipped := phi.Blocks[i] == earlier; skipped && v != m.Int(ir.I1, 1) || !skipped && v != m.Int(ir.I1, 0) {
			return false
		}
	}
	return true
}
