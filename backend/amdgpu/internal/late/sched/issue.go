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

// A pairing says which halves of a dual issue an operation can be.
type pairing uint8

const (
	noHalf pairing = iota
	secondHalf
	eitherHalf
)

func pairingOf(code op.Code) pairing {
	switch code {
	case isa.V_MOV_B32_e32, isa.V_CNDMASK_B32_e32, isa.V_ADD_F32_e32, isa.V_SUB_F32_e32, isa.V_SUBREV_F32_e32,
		isa.V_MUL_F32_e32, isa.V_MUL_LEGACY_F32_e32, isa.V_MIN_F32_e32, isa.V_MAX_F32_e32, isa.V_FMAC_F32_e32,
		isa.V_FMAAK_F32, isa.V_FMAMK_F32:
		return eitherHalf
	case isa.V_ADD_U32_e32, isa.V_LSHLREV_B32_e32, isa.V_AND_B32_e32:
		return secondHalf
	}
	return noHalf
}

// HasDualIssue reports whether the function may pair instructions.
func HasDualIssue(f *fn.Func) bool {
	return f.M.Has(subtarget.VOPD) && f.M.WaveSize() == 32 && f.FI.Switches.VOPD
}

// mayPair reports whether an instruction can be half of a dual issue.
func mayPair(mi *mir.Instr) bool { return pairingOf(mi.Op) != noHalf }

// ports is what half of a dual issue cannot share with the other.
type ports struct {
	// taken has four bits for each operand's position, one for each bank of registers.
	taken uint32
	// isMove says that the sources have ports of their own, if the other half is a move too.
	isMove bool
}

// The bits of ports.taken for the result's banks, and for having to be the second half.
const resultPorts, secondPlace = 0xf, 1 << 31

func portsOf(f *fn.Func, mi *mir.Instr) ports {
	p := ports{isMove: mi.Op == isa.V_MOV_B32_e32 && f.M.Gen >= subtarget.GFX12}
	if pairingOf(mi.Op) == secondHalf {
		p.taken = secondPlace
	}
	banks := [...]int{2, 4, 4, 2}
	for i := range min(len(banks), mi.NumExplicit()) {
		if slot, _ := isa.Slots(mi.Reg(i)); f.IsVGPR(mi.Reg(i)) {
			p.taken |= 1 << (4*i + slot&(banks[i]-1))
		}
	}
	return p
}

func (p ports) clash(other ports) bool {
	both := p.taken & other.taken
	return both != 0 && (both&resultPorts != 0 || !p.isMove || !other.isMove)
}

// canPair reports whether two instructions, in this order, can issue as one.
func canPair(f *fn.Func, a, b *mir.Instr) bool {
	return mayPair(a) && mayPair(b) && !portsOf(f, a).clash(portsOf(f, b)) && operandsPair(f, a, b)
}

// operandsPair reports whether b does not depend on a, and the two have no more scalar inputs than one issue may.
func operandsPair(f *fn.Func, a, b *mir.Instr) bool {
	for i := range b.Len() {
		if o := b.Operand(i); i > 0 && o.IsReg() && a.Writes(o.Reg()) {
			return false
		}
	}
	scalars := make([]*mir.Operand, 0, 4)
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
			if next := mi.Next(); canPair(f, mi, next) {
				if pairingOf(mi.Op) == secondHalf {
					next.MoveTo(b, mi)
				} else {
					mi = next
				}
				mi.Flags |= mir.Bundled
			}
		}
	}
}
