package execmask

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// IsKill reports whether mi ends lanes, or turns them into helpers.
func IsKill(mi *mir.Instr) bool { return isKillOpcode(mi.Op) }

func isKillOpcode(code op.Code) bool {
	return code == isa.SI_KILL_I1_TERMINATOR || code == isa.SI_DEMOTE_I1
}

// kill takes lanes from the live ones, ends the wave if none is left, and switches off those that are not needed as
// helpers. The first operand is a lane mask or a constant, and the second the value in it that means death.
func (s *switcher) kill(mi *mir.Instr, inQuads bool) {
	b, ops := mi.Block(), s.ops
	condition, killsSet := fn.Source(mi.Operand(0)), mi.Imm(1) != 0
	exec, alive := mir.Use(ops.Exec), mir.Use(s.alive)
	dying := condition
	switch {
	case condition.IsImm() && (condition.Imm() != 0) != killsSet:
		mi.Erase()
		return
	case condition.IsImm():
		dying = exec
	case !killsSet:
		dying = mir.Use(s.NewRegIn(s.M.BoolClass()))
		s.Emit(mi, ops.AndN2, mir.Def(dying.Reg()), exec, condition)
	}
	s.Emit(mi, ops.AndN2, mir.Def(s.alive), alive, dying)
	s.Emit(mi, isa.SI_EARLY_TERMINATE_SCC0)
	setExec := mir.Def(ops.Exec)
	switch {
	case inQuads && mi.Op == isa.SI_DEMOTE_I1:
		helped := s.NewRegIn(s.M.BoolClass())
		s.Emit(mi, ops.WQM, mir.Def(helped), alive)
		s.Emit(mi, ops.AndTerm, setExec, exec, mir.Use(helped))
	case condition.IsImm():
		s.Emit(mi, ops.MovTerm, setExec, mir.Imm(0))
	case !inQuads:
		s.Emit(mi, ops.AndTerm, setExec, exec, alive)
	case killsSet:
		s.Emit(mi, ops.AndN2Term, setExec, exec, condition)
	default:
		s.Emit(mi, ops.AndTerm, setExec, exec, condition)
	}
	// The block ends here, so that nothing is spilled behind the change of lanes.
	if next := mi.Next(); next != nil && next.Op != isa.S_BRANCH {
		s.EmitAt(b, nil, isa.S_BRANCH, mir.Label(s.SplitBefore(next)))
	}
	mi.Erase()
}

// killsBetween reports whether a kill can run between the start of a divergent branch and its end.
func killsBetween(start, end *mir.Block) bool {
	seen := map[*mir.Block]bool{end: true}
	for todo := slices.Clone(start.Succs); len(todo) > 0; todo = todo[1:] {
		if b := todo[0]; !seen[b] {
			seen[b] = true
			if slices.ContainsFunc(b.List(), IsKill) {
				return true
			}
			todo = append(todo, b.Succs...)
		}
	}
	return false
}

// EndEarly sends a wave whose last lane has died to a block of its own, which ends the program.
func EndEarly(f *fn.Func) {
	if !f.MayHave(isa.SI_EARLY_TERMINATE_SCC0) {
		return
	}
	var exit *mir.Block
	for _, mi := range f.List() {
		if mi.Op != isa.SI_EARLY_TERMINATE_SCC0 {
			continue
		}
		if f.IR.CallConv != ir.CallAMDGPUGS { // which has messages to send first
			if exit == nil {
				exit = exitBlock(f)
			}
			b := mi.Block()
			f.Emit(mi, isa.S_CBRANCH_SCC0, mir.Label(exit))
			if next := mi.Next(); next != nil && !next.Is(target.Terminator) {
				f.SplitBefore(next)
			}
			b.AddSucc(exit, 0)
		}
		mi.Erase()
	}
	if exit != nil {
		f.RenumberBlocks()
		live.UpdateLiveIns(f.Function)
	}
}

// exitBlock ends the program. A pixel shader that the hardware expects an export of makes one without lanes.
func exitBlock(f *fn.Func) *mir.Block {
	b, ops := f.NewBlock(nil), f.M.LaneMask()
	f.EmitAt(b, nil, ops.Mov, mir.Def(ops.Exec), mir.Imm(0))
	colour, depth := f.IR.Attrs.Value("amdgpu-color-export") != "0", f.IR.Attrs.Value("amdgpu-depth-export") == "1"
	if f.IR.CallConv == ir.CallAMDGPUPS && f.M.Encodes(isa.EXP_DONE) &&
		(colour || depth || f.M.Gen < subtarget.GFX10) {
		where := isa.ExportNull
		if f.M.Gen >= subtarget.GFX11 {
			where = isa.ExportDepth
			if colour {
				where = 0
			}
		}
		none := mir.Use(isa.VGPR(0, 1)).With(mir.Undef)
		validMask := mir.Imm(1)
		compressed := mir.Imm(0)
		channels := mir.Imm(0)
		f.EmitAt(b, nil, isa.EXP_DONE, mir.Imm(where), none, none, none, none, validMask, compressed, channels)
	}
	f.EmitAt(b, nil, isa.S_ENDPGM, mir.Imm(0))
	return b
}
