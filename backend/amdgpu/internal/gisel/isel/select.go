// Package isel is the pass instruction-select: it replaces generic instructions by the target's own.
//
// Blocks are taken in post-order and instructions from the last, so that an instruction is seen before those that
// feed it, and may absorb them; what then has no user is dropped. For each opcode a list of rules is tried in order.
// Most rules are a pattern and a list of opcodes, from which the instruction table decides the rest: the bank of the
// result, whether the subtarget has the instruction, and which modifiers its sources take. The others are code.
package isel

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/known"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/dead"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

type selector struct {
	f     *mir.Function
	m     *isa.Machine
	info  *fn.Info
	known *known.Analysis
	wave  *isa.LaneMaskOps
	// b inserts before the instruction that is being selected.
	b     mir.Builder
	rules *op.Table[[]offer]
	match match
	goals []goal
	// fields and operands are the room in which an instruction is put together.
	fields   []field
	operands []mir.Operand
	// inOrder is an instruction whose inputs patterns may not swap.
	inOrder *mir.Instr
	// lacked counts the rules for this instruction that failed for want of hardware, and misfits those for other types.
	lacked, misfits int
}

// A rule selects an instruction, or reports false. Unless it has changed the instruction in place into a selected
// one, the instruction is then erased.
type rule func(*selector, *mir.Instr) bool

func failure(message string, mi *mir.Instr) error {
	return &mir.Failure{Remark: "gisel-select", Message: message, Instr: mi}
}

// lacking is the failure for an instruction that the processor does not have.
func lacking(mi *mir.Instr) error {
	return &mir.Failure{Remark: "gisel-select", Message: "cannot select", Instr: mi, Certain: true}
}

// Run is the pass.
func Run(f *fn.Func) {
	s := mir.Kept[selector](f.Function)
	s.f, s.m, s.info, s.wave = f.Function, f.M, f.FI, f.M.LaneMask()
	s.known, s.b, s.rules = fn.NewKnownBits(f.Function), mir.Builder{F: f.Function}, opcodeRules()
	s.goals, s.inOrder = s.goals[:0], nil
	reached := make([]bool, f.BlockLimit())
	for _, block := range f.PostOrder() {
		reached[block.Number] = true
		for mi := block.Last(); mi != nil; {
			prev := mi.Prev()
			f.Cause = mi.Location()
			if !s.instr(mi) {
				mir.StopOn(failure("cannot select", mi))
			}
			mi = prev
		}
	}
	f.Cause = nil
	for _, block := range f.Blocks {
		for mi := range block.Backward() {
			if !reached[block.Number] {
				mi.Erase()
			} else if mi.Op == op.COPY && mi.Reg(0).IsVirtual() && mi.Reg(1).IsVirtual() && mi.Operand(1).Sub == 0 &&
				f.Class(mi.Reg(0)) == f.Class(mi.Reg(1)) {
				f.ReplaceReg(mi.Reg(0), mi.Reg(1))
				mi.Erase()
			}
		}
	}
	mir.StopOn(s.finish())
}

// Knows reports whether the pass has a rule for an opcode, or for an intrinsic.
func Knows(code op.Code, id target.Intrinsic) bool {
	_, listed := opcodeRules().Get(code)
	if code.IsIntrinsic() {
		_, listed = intrinsicRules(id)
	}
	return listed
}

func (s *selector) rulesFor(mi *mir.Instr) ([]offer, bool) {
	if mi.Op.IsIntrinsic() {
		return intrinsicRules(mi.Intrinsic())
	}
	return s.rules.Get(mi.Op)
}

// tryEach offers mi to rules until one selects it.
func (s *selector) tryEach(offers []offer, mi *mir.Instr) bool {
	var feeders op.Sieve
	for _, o := range offers {
		if o.feeders != 0 && feeders == 0 {
			feeders = mi.Feeders()
		}
		if o.feeders&^feeders == 0 && o.try(s, mi) {
			return true
		}
	}
	return false
}

func (s *selector) instr(mi *mir.Instr) bool {
	if mi.IsDead() {
		dead.EraseOne(mi)
		return true
	}
	rules, listed := s.rulesFor(mi)
	if !listed && mi.Is(target.Generic) {
		mir.Refuse(mi)
	}
	s.b.SetBefore(mi)
	s.lacked, s.misfits = 0, 0
	if s.tryEach(rules, mi) {
		if mi.Block() != nil && mi.Is(target.Generic) {
			mi.Erase()
		}
		return true
	}
	// No pass over the IR rewrites the target's own operations.
	if s.lacked > 0 && s.lacked+s.misfits == len(rules) && (mi.Op.IsIntrinsic() || mi.Op >= op.FirstTarget) {
		mir.StopOn(lacking(mi))
	}
	return !listed
}

// has reports whether the subtarget has an instruction, for a rule that fails otherwise.
func (s *selector) has(code op.Code) bool { return s.needs(s.m.Available(code)) }

// needs hands on whether the hardware has what a rule needs.
func (s *selector) needs(present bool) bool {
	s.lacked += bitIf(!present, 1)
	return present
}

// finish drops the types, and settles what depends on the subtarget and not on any one instruction.
func (s *selector) finish() error {
	for i := range s.f.NumRegs() {
		r := target.Virtual(i)
		info := s.f.RegInfo(r)
		if info.Class != nil && info.Type.Bits() <= max(info.Class.Bits, 1) {
			continue
		}
		for o := range s.f.Mentions(r) {
			switch {
			case o.Parent().Op.IsDebug():
			case info.Class == nil:
				return failure("VReg has no regclass after selection", o.Parent())
			default:
				return failure("VReg's low-level type and register class have different sizes", o.Parent())
			}
		}
	}
	for i := range s.f.NumRegs() {
		s.f.SetType(target.Virtual(i), 0)
	}
	if s.m.VCC() == isa.VCC && !s.f.MayHaveAny(target.Call) {
		return nil
	}
	f := fn.Of(s.f)
	for mi := range f.Instrs() {
		s.f.Frame.HasCalls = s.f.Frame.HasCalls || mi.Is(target.Call) && !mi.Is(target.Return)
		f.NarrowVCC(mi)
	}
	return nil
}

func (s *selector) bankOf(r mir.Reg) *target.Bank { return regbank.Of(s.f, r) }

func (s *selector) scalar(r mir.Reg) bool { return s.bankOf(r) == isa.SGPRBank }

func (s *selector) vector(r mir.Reg) bool { return s.bankOf(r) == isa.VGPRBank }

// isMask reports whether the virtual register r holds a boolean as a lane mask.
func (s *selector) isMask(r mir.Reg) bool {
	info := s.f.RegInfo(r)
	if info.Class == nil {
		return info.Bank == isa.VCCBank
	}
	if freeze := s.f.DefBy(op.G_FREEZE, r); freeze != nil {
		return s.isMask(freeze.Reg(1))
	}
	// A truncated scalar has the type and the class of a wave32 mask, but is none.
	return info.Type == mir.S1 && isa.IsSubclass(info.Class, s.m.BoolClass()) && s.f.DefBy(op.G_TRUNC, r) == nil
}
