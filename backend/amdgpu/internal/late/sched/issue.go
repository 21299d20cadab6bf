package sched

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// clauseKind is equal for the instructions that may share a clause, and zero for one that may be in none.
type clauseKind struct {
	unit                   isa.Encoding
	loads, stores, samples bool
}

func clauseKindOf(f *fn.Func, mi *mir.Instr) (kind clauseKind) {
	info := f.I(mi)
	switch modern := f.M.Gen >= subtarget.GFX11; {
	case !info.IsVMEM() && info.Encoding != isa.SMEM, !mi.Is(target.MayLoad) && (!modern || !mi.Is(target.MayStore)),
		info.Image != nil && info.Image.Encoding == isa.ImageGFX10NSA && f.M.Has(subtarget.NSAClauseBug):
		return kind
	case modern:
		kind = clauseKind{
			loads:   mi.Is(target.MayLoad),
			stores:  mi.Is(target.MayStore),
			samples: info.Image != nil && info.Image.HasSampler(),
		}
	}
	kind.unit = info.Encoding
	if info.Encoding != isa.SMEM && info.Encoding != isa.Flat && (info.Image == nil || f.M.Gen < subtarget.GFX11) {
		kind.unit = isa.MUBUF
	}
	return kind
}

// InsertClauses marks each run of like accesses to one object, so that no other wave's come between them.
func InsertClauses(f *fn.Func) {
	if f.M.Gen < subtarget.GFX10 {
		return
	}
	longest := 32
	if f.M.Has(subtarget.MaxHardClauseLength63) {
		longest = 63
	}
	for _, b := range f.Blocks {
		for mi := b.First(); mi != nil; mi = mi.Next() {
			first := mi
			kind := clauseKindOf(f, mi)
			length := 1
			if kind == (clauseKind{}) {
				continue
			}
			address, ok := f.AddressOf(mi)
			for next := mi.Next(); ok && next != nil && length < longest; next = next.Next() {
				if next.Is(target.Meta) {
					continue
				}
				following, known := f.AddressOf(next)
				if ok = known && clauseKindOf(f, next) == kind && f.SameObject(mi, next, &address, &following); ok {
					mi = next
					address = following
					length = length + 1
				}
			}
			if length > 1 {
				f.Emit(first, isa.S_CLAUSE, mir.Imm(length-1))
			}
		}
	}
}

// The operations that can be either half of a dual issue, and those that can only be the second.
var (
	eitherHalf = []op.Code{
		isa.V_MOV_B32_e32, isa.V_CNDMASK_B32_e32, isa.V_ADD_F32_e32, isa.V_SUB_F32_e32, isa.V_SUBREV_F32_e32,
		isa.V_MUL_F32_e32,
		isa.V_MUL_LEGACY_F32_e32, isa.V_MIN_F32_e32, isa.V_MAX_F32_e32, isa.V_FMAC_F32_e32, isa.V_FMAAK_F32,
		isa.V_FMAMK_F32,
	}
	secondHalf = []op.Code{isa.V_ADD_U32_e32, isa.V_LSHLREV_B32_e32, isa.V_AND_B32_e32}
)

// HasDualIssue reports whether the function may pair instructions.
func HasDualIssue(f *fn.Func) bool {
	return f.M.Has(subtarget.VOPD) && f.M.WaveSize() == 32 && f.FI.Switches.VOPD
}

// MayPair reports whether an instruction can be half of a dual issue.
func MayPair(mi *mir.Instr) bool {
	return slices.Contains(eitherHalf, mi.Op) || slices.Contains(secondHalf, mi.Op)
}

// CanPair reports whether two instructions, in this order, can issue as one.
func CanPair(f *fn.Func, a, b *mir.Instr) bool {
	if !MayPair(a) || !MayPair(b) || slices.Contains(secondHalf, a.Op) && slices.Contains(secondHalf, b.Op) {
		return false
	}
	for i := range b.Len() {
		if o := b.Operand(i); i > 0 && o.IsReg() && a.Writes(o.Reg()) {
			return false
		}
	}
	var scalars []*mir.Operand
	literals := 0
	for _, mi := range [...]*mir.Instr{a, b} {
		for i := 1; i < mi.Len(); i++ {
			o := mi.Operand(i)
			literal := f.IsLiteral(f.I(mi), i, o)
			scalar := f.IsSGPR(o.Reg()) && (!o.Is(mir.Implicit) || o.Reg() == isa.VCCLo)
			// Each half reads vcc for itself.
			if (literal || scalar) && (o.Is(mir.Implicit) || !slices.ContainsFunc(scalars, o.Equal)) {
				scalars = append(scalars, o)
				if literal {
					literals++
				}
			}
		}
	}
	// The two halves must use different register banks in each position; two moves have ports of their own.
	moves := a.Op == isa.V_MOV_B32_e32 && b.Op == a.Op && f.M.Gen >= subtarget.GFX12
	for i, banks := range [...]int{2, 4, 4, 2} {
		if i >= min(a.NumExplicit(), b.NumExplicit()) || i > 0 && moves || !f.IsVGPR(a.Reg(i)) || !f.IsVGPR(b.Reg(i)) {
			continue
		}
		x, _ := isa.Slots(a.Reg(i))
		if y, _ := isa.Slots(b.Reg(i)); x%banks == y%banks {
			return false
		}
	}
	return literals <= 1 && len(scalars) <= 2
}

// Pair joins neighbouring instructions for dual issue. The second half is marked as bundled; both read before either
// writes.
func Pair(f *fn.Func) {
	if !HasDualIssue(f) {
		return
	}
	for _, b := range f.Blocks {
		for mi := b.First(); mi != nil && mi.Next() != nil; mi = mi.Next() {
			if next := mi.Next(); CanPair(f, mi, next) {
				if slices.Contains(secondHalf, mi.Op) {
					next.MoveTo(b, mi)
				} else {
					mi = next
				}
				mi.Flags |= mir.Bundled
			}
		}
	}
}
