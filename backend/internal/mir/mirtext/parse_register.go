package mirtext

import (
	"math"
	"slices"
	"strconv"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// regFlagNames are in the order of printing.
var regFlagNames = [...]struct {
	name  string
	flags mir.RegFlags
}{
	{"implicit-def", mir.Implicit | mir.Define}, {"implicit", mir.Implicit}, {"def", mir.Define},
	{"internal", mir.Internal},
	{"dead", mir.Dead}, {"killed", mir.Kill}, {"undef", mir.Undef}, {"early-clobber", mir.EarlyClobber},
	{"debug-use", 0}, {"renamable", mir.Renamable},
}

func regFlag(word string) (mir.RegFlags, bool) {
	for i := range regFlagNames {
		if regFlagNames[i].name == word {
			return regFlagNames[i].flags, true
		}
	}
	return 0, false
}

// notRegisters are the other operands that start with "%".
var notRegisters = [...]string{
	"%bb.", "%subreg.", "%stack.", "%fixed-stack.", "%jump-table.", "%const.", "%ir.", "%ir-block.",
}

func (p *parser) atRegister() bool {
	switch c := p.peek(); {
	case c == '%':
		if p.pos+1 < len(p.text) && !isDigit(p.text[p.pos+1]) {
			for _, prefix := range notRegisters {
				if p.at(prefix) {
					return false
				}
			}
		}
		return true
	case c == '$':
		return true
	case c < '_':
		return false
	}
	word := p.peekWord()
	_, flagged := regFlag(word)
	return flagged || word == "_"
}

func (p *parser) registerOperand(flags mir.RegFlags) mir.Operand {
	for p.peek() >= 'a' {
		word := p.peekWord()
		more, ok := regFlag(word)
		if !ok {
			break
		}
		flags |= more
		p.pass(word)
	}
	start := p.pos
	r := p.register()
	o := mir.Use(r).With(flags)
	if !r.IsVirtual() && (p.peek() == '.' || p.peek() == ':' && !p.at("::")) {
		p.fail("a subregister index or register class expects a virtual register")
	}
	if p.take('.') {
		o.Sub = p.subRegIndex()
	}
	if !p.at("::") && p.take(':') {
		p.classOrBank(r)
	}
	if p.take('(') {
		if p.takeWord("tied-def") {
			p.ties = append(p.ties, [2]int{p.digits(math.MaxInt8), len(p.operands)})
		} else {
			p.registerType(r)
		}
		p.expect(')')
	} else if o.IsDef() && r.IsVirtual() && p.undeclared[r.Index()].line == 0 && p.f.Class(r) == nil {
		p.failAt(start, "generic virtual registers must have a type")
	}
	return o
}

func (p *parser) registerType(r mir.Reg) {
	start := p.pos
	switch t := p.lowLevelType(); {
	case !r.IsVirtual():
		p.failAt(start, "unexpected type on physical register")
	case p.f.Type(r) != 0 && p.f.Type(r) != t:
		p.failAt(start, "inconsistent type for generic virtual register")
	default:
		p.f.SetType(r, t)
	}
}

func (p *parser) register() mir.Reg {
	r := p.bareRegister()
	p.skip()
	return r
}

func (p *parser) bareRegister() mir.Reg {
	start, sigil := p.pos, p.peek()
	if p.takeWord("_") {
		return target.NoReg
	}
	if sigil != '$' && sigil != '%' {
		p.fail("expected a register")
	}
	p.pos++
	if sigil == '%' && isDigit(p.peek()) {
		return p.numbered(p.digits(math.MaxInt32))
	}
	for isNameByte[p.peek()] && p.peek() != '.' {
		p.pos++
	}
	name := p.text[start+1 : p.pos]
	if sigil == '$' {
		r, ok := p.f.Target.PhysReg(name)
		if !ok && name != "noreg" {
			p.failAt(start, "unknown register name '%s'", name)
		}
		return r
	}
	if name == "" {
		p.failAt(start, "expected a register")
	}
	r, ok := p.byName[name]
	if !ok {
		r = p.newRegister()
		if p.byName == nil {
			p.byName = map[string]mir.Reg{}
		}
		p.byName[name] = r
		p.f.SetRegName(r, name)
	}
	return r
}

// lowNumbers bounds the registers that a list finds; a map finds the others.
const lowNumbers = 1 << 14

func (p *parser) numbered(id int) mir.Reg {
	if id < lowNumbers {
		if id >= len(p.byLowNumber) {
			p.byLowNumber = append(p.byLowNumber, make([]mir.Reg, id+1-len(p.byLowNumber))...)
		}
		if p.byLowNumber[id] == target.NoReg {
			p.byLowNumber[id] = p.newRegister()
		}
		return p.byLowNumber[id]
	}
	r, ok := p.byNumber[id]
	if !ok {
		r = p.newRegister()
		if p.byNumber == nil {
			p.byNumber = map[int]mir.Reg{}
		}
		p.byNumber[id] = r
	}
	return r
}

func (p *parser) newRegister() mir.Reg {
	p.undeclared = append(p.undeclared, position{max(p.line, 1), max(p.pos-p.lineStart, 1)})
	return p.f.NewReg(0)
}

// spelling gives a virtual register as the input wrote it.
func (p *parser) spelling(r mir.Reg) string {
	if id := slices.Index(p.byLowNumber, r); id >= 0 {
		return "%" + strconv.Itoa(id)
	}
	for id, known := range p.byNumber {
		if known == r {
			return "%" + strconv.Itoa(id)
		}
	}
	return "%" + p.f.RegName(r)
}

func (p *parser) classOrBank(r mir.Reg) {
	start, name := p.pos, p.word()
	old := p.f.RegInfo(r)
	info := mir.RegInfo{Type: old.Type}
	if name != "_" {
		if info.Class = p.f.Target.Class(name); info.Class == nil {
			if info.Bank = p.f.Target.Bank(name); info.Bank == nil {
				p.failAt(start, "'%s' is not a register class or register bank", name)
			}
		}
	}
	if p.undeclared[r.Index()].line == 0 && info != old {
		p.failAt(start, "conflicting register classes or banks for %s", p.spelling(r))
	}
	p.undeclared[r.Index()] = position{}
	p.f.SetRegInfo(r, info)
}

func (p *parser) subRegIndex() target.SubReg {
	start, name := p.pos, p.word()
	sub, ok := p.f.Target.SubRegIndex(name)
	if !ok {
		p.failAt(start, "use of unknown subregister index '%s'", name)
	}
	return sub
}

func (p *parser) lowLevelType() mir.Type {
	if !p.take('<') {
		return p.elementType()
	}
	start, lanes := p.pos, p.digits(mir.MaxLanes)
	p.skip()
	if lanes < 2 || !p.takeWord("x") {
		p.failAt(start, "expected <M x sN> or <M x pA>, with at least two elements, for vector type")
	}
	elem := p.elementType()
	p.expect('>')
	return mir.Vector(lanes, elem)
}

func (p *parser) elementType() (t mir.Type) {
	start := p.pos
	if p.takePrefix("s") {
		t = mir.Scalar(p.digits(mir.MaxScalarBits))
	} else if p.takePrefix("p") {
		space := p.digits(mir.MaxAddrSpace)
		t = mir.Pointer(space, p.f.Module.Layout.PointerBits(space))
	}
	if t == 0 {
		p.failAt(start, "expected sN, pA, <M x sN> or <M x pA> for GlobalISel type")
	}
	p.skip()
	return t
}
