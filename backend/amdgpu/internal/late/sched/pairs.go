package sched

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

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

// needs has what mostly keeps two instructions from issuing together, since each may be tried with thousands.
type needs struct {
	// ports has four bits for each operand's position, one for each bank of registers.
	ports uint32
	// isMove says that the sources have ports of their own, if the other half is a move too.
	isMove bool
	// regs has the VGPR in each position, and literal the operand that needs a word of its own, if any.
	regs    [4]mir.Reg
	literal *mir.Operand
}

// The bits of needs.ports for the result's banks, and for having to be the second half.
const resultPorts, secondPlace = 0xf, 1 << 31

func needsOf(f *fn.Func, mi *mir.Instr) needs {
	n := needs{isMove: mi.Op == isa.V_MOV_B32_e32 && f.M.Gen >= subtarget.GFX12}
	if pairingOf(mi.Op) == secondHalf {
		n.ports = secondPlace
	}
	banks := [len(n.regs)]int{2, 4, 4, 2}
	for i := range min(len(banks), mi.NumExplicit()) {
		if o := mi.Operand(i); f.IsVGPR(o.Reg()) {
			slot, _ := isa.Slots(o.Reg())
			n.ports |= 1 << (4*i + slot&(banks[i]-1))
			n.regs[i] = o.Reg()
		} else if o.IsImm() && f.IsLiteral(f.I(mi), i, o) {
			n.literal = o
		}
	}
	return n
}

// excludes reports whether the needs of a later instruction rule out a pair.
func (n *needs) excludes(later *needs) bool {
	both := n.ports & later.ports
	return both != 0 && (both&resultPorts != 0 || !n.isMove || !later.isMove) ||
		n.regs[0] == later.regs[1] || n.regs[0] == later.regs[2] ||
		n.literal != nil && later.literal != nil && n.literal.Imm() != later.literal.Imm()
}

// canPair reports whether two instructions, in this order, can issue as one.
func canPair(f *fn.Func, a, b *mir.Instr) bool {
	if !mayPair(a) || !mayPair(b) {
		return false
	}
	first, second := needsOf(f, a), needsOf(f, b)
	return !first.excludes(&second) && operandsPair(f, a, b)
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

// fuseDualIssue gives each instruction the first later one with which it can issue.
func (g *graph) fuseDualIssue() {
	g.halves = g.halves[:0]
	for _, n := range g.nodes {
		if len(n.instrs) == 1 && mayPair(n.first()) {
			g.halves = append(g.halves, half{n, needsOf(g.Func, n.first())})
		}
	}
	for i := range g.halves {
		a := &g.halves[i]
		if a.cluster != 0 {
			continue
		}
		for j := i + 1; j < len(g.halves) && g.halves[j].number < a.number+window; j++ {
			b := &g.halves[j]
			if !a.excludes(&b.needs) && b.cluster == 0 && operandsPair(g.Func, a.first(), b.first()) &&
				g.fuse(a.node, b.node) {
				break
			}
		}
	}
}

// A half is a node that may issue together with another.
type half struct {
	*node
	needs
}
