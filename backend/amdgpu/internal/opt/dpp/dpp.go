// Package dpp has instructions read a neighbouring lane themselves, in place of a move that does so for them.
package dpp

import (
	"math"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// identities gives the first source with which an operation's result is its second source.
var identities = map[op.Code]int32{
	isa.V_ADD_U32_e64: 0, isa.V_ADD_CO_U32_e64: 0, isa.V_SUBREV_U32_e64: 0, isa.V_SUBREV_CO_U32_e64: 0,
	isa.V_OR_B32_e64: 0, isa.V_XOR_B32_e64: 0, isa.V_AND_B32_e64: -1,
	isa.V_MAX_U32_e64: 0, isa.V_MIN_U32_e64: -1, isa.V_MAX_I32_e64: math.MinInt32, isa.V_MIN_I32_e64: math.MaxInt32,
}

// A move is a v_mov_b32_dpp, with what it gives the lanes that have no source or are masked off.
type move struct {
	*mir.Instr
	// zeroFills holds if no lane is masked off, and those without a source get zero. Otherwise they get old.
	zeroFills bool
	old       int32
}

// Combine is the pass gcn-dpp-combine. It folds a move into its users, if all of them can take it.
func Combine(f *fn.Func) {
	if !f.FI.Switches.CombineDPP || !f.MayHave(isa.V_MOV_B32_dpp) {
		return
	}
	for _, mi := range slices.Backward(f.List()) {
		if mi.Op != isa.V_MOV_B32_dpp || mi.Block() == nil {
			continue
		}
		m, ok := moveOf(f, mi)
		users := f.Users(mi.Reg(0))
		if !ok || slices.ContainsFunc(users, func(user *mir.Instr) bool { return !m.fits(f, user) }) {
			continue
		}
		for _, user := range users {
			m.foldInto(f, user)
		}
		mi.Erase()
	}
}

func moveOf(f *fn.Func, mi *mir.Instr) (move, bool) {
	const all = 0xf
	unmasked := f.ImmArg(mi, isa.RowMask) == all && f.ImmArg(mi, isa.BankMask) == all
	bounded := f.ImmArg(mi, isa.BoundCtrl) != 0
	old, constant := f.ConstantIn(f.Arg(mi, isa.Old))
	m := move{Instr: mi, zeroFills: unmasked && (bounded || constant && old == 0), old: int32(old)}
	return m, mi.Reg(0).IsVirtual() && (m.zeroFills || constant && (old == 0 || !bounded))
}

// fits reports whether a user can take the move. It may swap the user's sources, to have the moved one first.
func (m move) fits(f *fn.Func, user *mir.Instr) bool {
	info := f.I(user)
	if !f.M.Available(info.DPP) || info.Encoding == isa.DPP || info.Encoding == isa.SDWA ||
		!info.HasOperand(isa.VDst) ||
		info.HasOperand(isa.Src2) || user.Reads(isa.VCC) || f.ExecMayChange(m.Instr, user) ||
		f.ImmArg(user, isa.Clamp) != 0 || f.ImmArg(user, isa.OMod) != 0 {
		return false
	}
	if carry := f.Arg(user, isa.SDst); carry != nil && (f.HasUses(carry.Reg()) || fn.LiveAfter(user, isa.VCC)) {
		return false
	}
	if f.Arg(user, isa.Src0).Reg() != m.Reg(0) && !f.Commute(user) {
		return false
	}
	second := f.Arg(user, isa.Src1)
	if second != nil && (!f.IsVGPR(second.Reg()) || second.Reg() == m.Reg(0)) {
		return false
	}
	identity, has := identities[f.I(user).Root]
	return f.M.Available(f.I(user).DPP) && (m.zeroFills || has && identity == m.old)
}

func (m move) foldInto(f *fn.Func, user *mir.Instr) {
	var old mir.Operand
	if m.zeroFills {
		old = mir.Use(f.Emit(user, op.IMPLICIT_DEF, mir.Def(f.NewRegIn(isa.VGPR32))).Reg(0))
	} else {
		old = fn.Source(f.Arg(user, isa.Src1)) // a lane that is not written keeps what the identity would give it
	}
	code := f.I(user).DPP
	var operands []mir.Operand
	for _, want := range f.M.Desc(code).Operands {
		o := mir.Imm(0)
		switch role := want.Role; {
		case role == isa.Old:
			o = old
		case role == isa.BoundCtrl && m.zeroFills:
			o = mir.Imm(1)
		case role == isa.Src0, role == isa.DPPCtrl, role == isa.RowMask, role == isa.BankMask:
			o = fn.Source(f.Arg(m.Instr, role))
		case f.I(user).HasOperand(role):
			o = *f.Arg(user, role)
		}
		operands = append(operands, o)
	}
	combined := f.Replace(user, code, operands...)
	for i := combined.NumExplicit(); i < combined.Len(); i++ {
		if o := combined.Operand(i); o.IsDef() {
			o.Flags |= mir.Dead
		}
	}
}
