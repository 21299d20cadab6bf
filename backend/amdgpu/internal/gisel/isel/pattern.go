package isel

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// pattern describes a value: an instruction over other patterns, a constant, or anything, which a slot then captures.
// A slot that occurs twice must capture the same register.
type pattern struct {
	code   op.Code
	inputs []*pattern

	slot     int // from one; zero captures nothing
	constant *int64

	typ    mir.Type
	oneUse bool
	// ordered keeps the inputs of a commutative instruction from being swapped.
	ordered bool

	test func(*selector, mir.Reg) bool
}

// The slots; they become the sources of the selected instruction, in this order.
var a, b, c, d = &pattern{slot: 1}, &pattern{slot: 2}, &pattern{slot: 3}, &pattern{slot: 4}

func is(code op.Code, inputs ...*pattern) *pattern { return &pattern{code: code, inputs: inputs} }

// call is the result of the intrinsic that the rule is listed under.
func call(inputs ...*pattern) *pattern { return is(op.G_INTRINSIC, inputs...) }

// callOf matches the result of one intrinsic.
func callOf(id target.Intrinsic, inputs ...*pattern) *pattern {
	return call(inputs...).where(func(s *selector, r mir.Reg) bool {
		def := s.f.DefBy(op.G_INTRINSIC, r)
		return def != nil && def.Intrinsic() == id
	})
}

func constant(v int64) *pattern { return &pattern{constant: &v} }

func not(p *pattern) *pattern { return is(op.G_XOR, p, constant(-1)) }

// of demands a type, once demands that nothing else reads the value, and where adds a test.
func (p pattern) of(t mir.Type) *pattern                            { p.typ = t; return &p }
func (p pattern) once() *pattern                                    { p.oneUse = true; return &p }
func (p pattern) where(test func(*selector, mir.Reg) bool) *pattern { p.test = test; return &p }

// match is what a pattern found.
type match struct {
	root  *mir.Instr
	slots [4]mir.Operand
	count int
	// throughCopies lets the pattern look through copies between its instructions.
	throughCopies bool
}

func (m *match) reg(slot int) mir.Reg { return m.slots[slot].Reg() }

// A goal is an operand that has yet to match a pattern.
type goal struct {
	pattern *pattern
	operand *mir.Operand
}

// matchInputs matches the inputs of mi and then the other goals, trying both orders of a commutative pair.
func (s *selector) matchInputs(r *row, p *pattern, mi *mir.Instr) bool {
	first := mi.NumDefs()
	if mi.Op.IsIntrinsic() {
		first++
	}
	inOrder := func(swap int) bool {
		for i := len(p.inputs) - 1; i >= 0; i-- {
			s.goals = append(s.goals, goal{p.inputs[i], mi.Operand(first + (i ^ swap))})
		}
		matched := s.matchGoals(r)
		s.goals = s.goals[:len(s.goals)-len(p.inputs)]
		return matched
	}
	swaps := mi.Is(target.Commutable) && mi != s.inOrder && !p.ordered
	return first+len(p.inputs) <= mi.Len() && (inOrder(0) || swaps && inOrder(1))
}

// matchGoals matches the goals from the last, and then asks the row's conditions. It leaves the goals as they were.
func (s *selector) matchGoals(r *row) bool {
	if len(s.goals) == 0 {
		for _, holds := range r.conditions {
			if !holds(s, &s.match) {
				return false
			}
		}
		return true
	}
	next := s.goals[len(s.goals)-1]
	s.goals = s.goals[:len(s.goals)-1]
	matched := s.matchValue(r, next.pattern, next.operand)
	s.goals = append(s.goals, next)
	return matched
}

func (s *selector) matchValue(row *row, p *pattern, o *mir.Operand) bool {
	r, m := o.Reg(), &s.match
	if p.typ != 0 && s.f.Type(r) != p.typ || p.test != nil && !p.test(s, r) {
		return false
	}
	source := r
	if m.throughCopies {
		source = s.f.Source(r)
	}
	switch {
	case p.constant != nil:
		v, ok := s.f.ConstantOf(r)
		return ok && v == *p.constant && s.matchGoals(row)
	case p.code != op.Invalid:
		def := s.f.DefBy(p.code, source)
		return def != nil && (!p.oneUse || s.f.HasOneUse(source)) && s.matchInputs(row, p, def)
	case p.slot == 0:
		return s.matchGoals(row)
	}
	slot := &m.slots[p.slot-1]
	if slot.Kind != 0 {
		return (slot.Reg() == r || m.throughCopies && s.f.Source(slot.Reg()) == source) && s.matchGoals(row)
	}
	*slot = *o
	if o.IsReg() {
		*slot = use(r)
	}
	m.count++
	if s.matchGoals(row) {
		return true
	}
	*slot, m.count = mir.Operand{}, m.count-1
	return false
}

// row is a rule that is a pattern. Its methods add conditions and details.
type row struct {
	pattern       *pattern
	typ           mir.Type
	codes         []op.Code
	conditions    []func(*selector, *match) bool
	throughCopies bool
	extra         []field
	// emit replaces the usual instruction; code is the one chosen from codes.
	emit func(s *selector, m *match, code op.Code)
}

func (r *row) when(condition func(*selector, *match) bool) *row {
	r.conditions = append(r.conditions, condition)
	return r
}

func (r *row) with(extra ...field) *row                      { r.extra = extra; return r }
func (r *row) ignoringCopies() *row                          { r.throughCopies = true; return r }
func (r *row) by(emit func(*selector, *match, op.Code)) *row { r.emit = emit; return r }

// homeOf gives the bank in which an instruction leaves a result of a type.
func (s *selector) homeOf(code op.Code, t mir.Type) *target.Bank {
	switch desc := s.m.Desc(code); {
	case desc.Defs == 0 || desc.Operands[0].Class == nil:
		return nil
	case t == mir.S1 && desc.Operands[0].Class.Bank == isa.SGPRBank:
		return isa.VCCBank
	case desc.Operands[0].Class.Bank == nil:
		return isa.VGPRBank
	default:
		return desc.Operands[0].Class.Bank
	}
}

func (r *row) try(s *selector, mi *mir.Instr) bool {
	if r.typ != 0 && mi.Type(0) != r.typ {
		s.misfits++
		return false
	}
	code, present := op.Invalid, false
	for _, candidate := range r.codes {
		if candidate = s.form(candidate); candidate == op.Invalid {
			continue
		}
		present = true
		if home := s.homeOf(candidate, mi.Type(0)); home == nil || home == s.bankOf(mi.Reg(0)) {
			code = candidate
			break
		}
	}
	if !s.needs(present) || code == op.Invalid {
		return false
	}
	m := &s.match
	*m = match{root: mi, throughCopies: r.throughCopies}
	if !s.matchInputs(r, r.pattern, mi) {
		return false
	}
	if r.emit != nil {
		r.emit(s, m, code)
	} else {
		s.replace(mi, code, 0, m.slots[:min(m.count, len(sourceRoles))], r.extra...)
	}
	return true
}

// replace emits an instruction for mi, folding into its sources the modifiers that it has room for.
func (s *selector) replace(mi *mir.Instr, code op.Code, kinds modifierKinds, sources []mir.Operand,
	extra ...field) *mir.Instr {
	fields, info := append(s.fields[:0], extra...), s.m.Info(code)
	for i := range sources {
		o, roles := &sources[i], sourceRoles[i]
		if at := info.At(roles.value); o.IsReg() && info.HasOperand(roles.modifiers) {
			r, modifiers := s.foldModifiers(o.Reg(), info.Types[at], info.Encoding == isa.VOP3P, kinds)
			fields = append(fields, imm(roles.modifiers, modifiers), reg(roles.value, r))
		} else {
			fields = append(fields, field{roles.value, *o})
		}
	}
	s.fields = fields
	dst := target.NoReg
	if mi.NumDefs() > 0 {
		dst = mi.Reg(0)
	}
	return s.fit(inherit(quiet(s.build(code, dst, fields...)), mi))
}
