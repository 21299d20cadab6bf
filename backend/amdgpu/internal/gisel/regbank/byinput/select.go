// Package byinput is the pass regbankselect: it gives each register a bank from the banks of its inputs.
//
// Instructions are taken in reverse post-order. A rule gives a mapping, the bank that each operand must have. An
// operand without a bank gets it; one in another bank is repaired with a copy. Last, the rule may rewrite the
// instruction, since many operations exist only at other widths in one of the banks, and since an operand that must
// be scalar and is not needs a waterfall loop.
//
//	%c:_(s32) = G_FADD %a:sgpr, %b:vgpr    becomes    %t:vgpr(s32) = COPY %a
//	                                                  %c:vgpr(s32) = G_FADD %t, %b
package byinput

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/divergence"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank/rewrite"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A mapping has a letter for each operand. If it is too short, its last letter goes on.
//
//	s v a c  the scalar, vector, accumulator or lane mask bank
//	h        the vector bank, in two halves of 32 bits that the rewrite finds in selector.halves
//	-        as it is
//	r        as it is, and then read from the first lane if it is not scalar: all lanes are known to agree
//	w        as it is, and then a waterfall loop if it is not scalar
type mapping string

func (m mapping) at(i int) byte { return m[min(i, len(m)-1)] }

// rule is how an opcode or an intrinsic is treated.
type rule struct {
	// choose gives the mapping, or "" if there is none.
	choose func(*selector, *mir.Instr) mapping
	// others are what the greedy mode weighs against it.
	others func(*selector, *mir.Instr) []mapping
	// rewrite runs after the repairs, with the builder before the instruction.
	rewrite func(*selector, *mir.Instr)
}

type selector struct {
	rewrite.Rewriter
	builder mir.Builder
	rules   *tables
	// signature is that of an instruction without a rule of its own.
	signature regbank.Signature
	// halves holds the pieces of each operand that is mapped to "h".
	halves [4][]mir.Reg
	// address is the second operand as it was before any repair.
	address mir.Reg
}

// Run is the pass.
func Run(f *fn.Func) {
	s := mir.Kept[selector](f.Function)
	*s = selector{
		Rewriter: rewrite.Rewriter{F: f.Function, M: f.M, B: &s.builder},
		builder:  mir.Builder{F: f.Function}, rules: allRules(),
	}
	keepLanesApart(f.Function)
	for _, block := range f.ReversePostOrder() {
		for _, mi := range block.List() {
			if mi.Block() != nil && !s.assign(mi) {
				mir.StopOn(&mir.Failure{Remark: "gisel-regbankselect", Message: "unable to map instruction", Instr: mi})
			}
		}
	}
}

// keepLanesApart assigns the vector bank where divergent control flow makes scalar values differ between lanes, which
// the banks of the inputs do not show: at a join, and where a value leaves a loop. llc 21 misses this and miscompiles.
func keepLanesApart(f *mir.Function) {
	if len(f.Blocks) == 1 && len(f.Blocks[0].Succs) == 0 {
		return
	}
	masks := divergence.ControlMasks(f)
	if len(masks) == 0 {
		return
	}
	info := divergence.Analyze(f)
	for mi := range f.Instrs() {
		joins := mi.Op == op.G_PHI && info.Divergent(mi.Reg(0)) && mi.Type(0) != mir.S1 && !masks[mi.Reg(1)]
		if (joins || mi.IsPinnedCopy()) && regbank.Of(f, mi.Reg(0)) == nil {
			f.SetBank(mi.Reg(0), isa.VGPRBank)
		}
	}
}

func (s *selector) assign(mi *mir.Instr) bool {
	r, known := s.ruleFor(mi)
	switch {
	case !known && !mi.Is(target.Generic):
		return true
	case !known:
		mir.Refuse(mi)
	}
	m := r.choose(s, mi)
	if m != "" && r.others != nil && s.F.Options.GreedyBanks && !s.F.IR.Attrs.Has("optnone") {
		m = slices.MinFunc(append([]mapping{m}, r.others(s, mi)...), func(a, b mapping) int {
			return s.cost(mi, a) - s.cost(mi, b)
		})
	}
	if m == "" || s.F.Options.GreedyBanks && s.cost(mi, m) >= impossible {
		return false
	}
	s.address = mi.Reg(min(1, mi.Len()-1))
	uniform := false
	for i := range mi.NumExplicit() {
		switch letter := m.at(i); letter {
		case '-':
		case 'r', 'w':
			uniform = true
		default:
			s.repair(mi, i, letter)
		}
	}
	var looped []int
	if uniform {
		looped = s.makeUniform(mi, m)
	}
	s.B.SetBefore(mi)
	if r.rewrite != nil {
		r.rewrite(s, mi)
	}
	if looped != nil {
		s.Waterfall(mi, mi, s.regsAt(mi, looped))
	}
	return true
}

// makeUniform reads the first lane of the operands that allow it, and lists those that need a waterfall loop.
func (s *selector) makeUniform(mi *mir.Instr, m mapping) (looped []int) {
	for i := range mi.NumExplicit() {
		switch r := mi.Reg(i); {
		case !r.IsVirtual() || s.Scalar(r):
		case m.at(i) == 'r':
			s.B.SetBefore(mi)
			mi.Operand(i).SetReg(s.ReadFirstLane(r))
		case m.at(i) == 'w':
			looped = append(looped, i)
		}
	}
	return looped
}

func (s *selector) regsAt(mi *mir.Instr, indices []int) []mir.Reg {
	regs := make([]mir.Reg, len(indices))
	for n, i := range indices {
		regs[n] = mi.Reg(i)
	}
	return regs
}

func bankNamed(letter byte) *target.Bank {
	switch letter {
	case 's':
		return isa.SGPRBank
	case 'v', 'h':
		return isa.VGPRBank
	case 'a':
		return isa.AGPRBank
	case 'c':
		return isa.VCCBank
	}
	return nil
}

// letter names the bank of r; it is "otherwise" if r has none yet.
func (s *selector) letter(r mir.Reg, otherwise byte) byte {
	switch regbank.Of(s.F, r) {
	case isa.SGPRBank:
		return 's'
	case isa.VGPRBank:
		return 'v'
	case isa.AGPRBank:
		return 'a'
	case isa.VCCBank:
		return 'c'
	}
	return otherwise
}

// impossible is the cost of a copy that no instruction can do.
const impossible = 1 << 20

func copyCost(to, from *target.Bank) int {
	switch {
	case to == from:
		return 0
	case to == isa.SGPRBank && from != isa.VCCBank:
		return impossible
	}
	return 1
}

// cost counts the repairs that a mapping needs.
func (s *selector) cost(mi *mir.Instr, m mapping) int {
	total := 0
	for i := range mi.NumExplicit() {
		want, have := bankNamed(m.at(i)), regbank.Of(s.F, mi.Reg(i))
		switch {
		case want == nil || mi.Type(i) == 0:
		case m.at(i) == 'h':
			total++
		case have == nil:
		case mi.Operand(i).IsDef():
			total += copyCost(have, want)
		case want == isa.SGPRBank && have == isa.VCCBank:
			total += impossible
		default:
			total += copyCost(want, have)
		}
	}
	return total
}

func (s *selector) repair(mi *mir.Instr, i int, letter byte) {
	o := mi.Operand(i)
	r := o.Reg()
	t := mi.Type(i)
	if t == 0 {
		return
	}
	switch want, have := bankNamed(letter), regbank.Of(s.F, r); {
	case letter == 'h':
		s.halve(o, i)
	case have == nil:
		s.F.SetBank(r, want)
	case have == want:
	case o.IsDef():
		o.SetReg(s.F.NewRegWith(mir.InBank(want, t)))
		mir.AfterDef(s.F, o.Reg()).Copy(mir.Into(r), o.Reg())
	case mi.Is(target.Terminator):
		o.SetReg(mir.Before(mi.Block().FirstTerminator()).Copy(mir.InBank(want, t), r))
	default:
		o.SetReg(mir.Before(mi).Copy(mir.InBank(want, t), r))
		if repair := mi.Prev(); repair.Notes == nil && repair.Prev() != nil {
			repair.Notes = repair.Prev().Location() // the source position goes on, as it does in a line table
		}
	}
}

func (s *selector) halve(o *mir.Operand, i int) {
	mi := o.Parent()
	t := halfOf(mi, mi.Type(i))
	if !o.IsDef() {
		s.halves[i] = mir.Before(mi).Unmerge(regbank.VGPR(t), o.Reg())
		return
	}
	s.halves[i] = []mir.Reg{s.F.NewRegWith(regbank.VGPR(t)), s.F.NewRegWith(regbank.VGPR(t))}
	mir.After(mi).Merge(mir.Into(o.Reg()), s.halves[i]...)
	s.F.SetBank(o.Reg(), isa.VGPRBank)
}

// halvesOf gives the halves of a 64-bit input: those of its repair, or for a scalar one new scalar registers.
func (s *selector) halvesOf(mi *mir.Instr, i int) []mir.Reg {
	if !s.Scalar(mi.Reg(i)) {
		return s.halves[i]
	}
	return s.B.Unmerge(regbank.SGPR(halfOf(mi, mi.Type(i))), mi.Reg(i))
}

func halfOf(mi *mir.Instr, whole mir.Type) mir.Type {
	if whole.IsVector() && mi.Op != op.G_INSERT_VECTOR_ELT {
		return whole.WithLanes(whole.Lanes() / 2)
	}
	return mir.S32
}
