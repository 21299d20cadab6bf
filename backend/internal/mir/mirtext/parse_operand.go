package mirtext

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

func (p *parser) operand() mir.Operand {
	if p.atRegister() {
		return p.registerOperand(0)
	}
	switch c := p.peek(); {
	case c == '-' || isDigit(c):
		o := mir.Imm(p.bareInteger())
		if p.takePrefix(" ") && p.at("/*") {
			o = o.Commented(strings.Trim(p.comment(), "/* "))
		}
		p.skip()
		return o
	case c == '%':
		return p.indexOperand()
	case c == '@':
		g := p.global()
		return mir.Global(g, p.offset(), 0)
	case c == '&':
		p.pos++
		o := mir.Symbol(p.name())
		o.SetImm(p.offset())
		return o
	case c == '!':
		return mir.Meta(p.metadata())
	case p.at("<mcsymbol"):
		mir.Refusef("the operand <mcsymbol>")
	}
	return p.keywordOperand()
}

func (p *parser) indexOperand() mir.Operand {
	switch {
	case p.at("%bb."):
		return mir.Label(p.blockReference())
	case p.takePrefix("%subreg."):
		return mir.SubRegIndex(p.subRegIndex())
	case p.takePrefix("%jump-table."):
		index := p.digits(max(len(p.f.JumpTables.Tables)-1, 0))
		p.skip()
		return mir.JumpTable(index)
	}
	return mir.FrameIndex(p.frameIndex())
}

func (p *parser) blockReference() *mir.Block {
	start := p.pos
	if !p.takePrefix("%bb.") {
		p.fail("expected a machine basic block reference")
	}
	id := p.digits(math.MaxInt32)
	p.word()
	b := *p.blockWith(id)
	if b == nil {
		p.failAt(start, "use of undefined machine basic block #%d", id)
	}
	return b
}

func (p *parser) frameIndex() int {
	start, fixed := p.pos, p.takePrefix("%fixed-stack.")
	if !fixed && !p.takePrefix("%stack.") {
		p.fail("expected a machine operand")
	}
	index, ok := p.frameIndices[stackName{p.digits(math.MaxInt32), fixed}]
	if !ok {
		p.failAt(start, "use of undefined stack object '%s'", p.text[start:p.pos])
	}
	p.word()
	return index
}

func (p *parser) global() ir.Value {
	start := p.pos
	if !p.takePrefix("@") {
		p.fail("expected a global value")
	}
	name := p.name()
	g := p.f.Module.Lookup(name)
	if g == nil {
		p.failAt(start, "use of undefined global value '@%s'", name)
	}
	return g
}

// local takes the name or number of a value of fn, behind the prefix that is next.
func (p *parser) local(fn *ir.Function, prefix string) ir.Value {
	start := p.pos
	p.pos += len(prefix)
	quoted, name := p.peek() == '"', p.name()
	v := fn.Named(name)
	if slot, err := strconv.Atoi(name); err == nil && !quoted {
		v = fn.Numbered(slot)
	}
	if v == nil {
		p.failAt(start, "use of undefined IR value '%s%s'", prefix, name)
	}
	return v
}

func (p *parser) irBlock(fn *ir.Function) *ir.Block {
	start := p.pos
	if p.at("%ir-block.") {
		if b, ok := p.local(fn, "%ir-block.").(*ir.Block); ok {
			return b
		}
	}
	p.failAt(start, "expected an IR block reference")
	return nil
}

// failIR reports an error that the IR parser found in the text at pos.
func (p *parser) failIR(pos int, err error) {
	if e := (*ir.Error)(nil); errors.As(err, &e) {
		p.failAt(pos+max(e.Column-1, 0), "%s", e.Message)
	}
	p.failAt(pos, "%v", err)
}

func (p *parser) metadata() *ir.MDNode {
	// What follows the node is MIR, in which the IR's scanner may find faults.
	text, _, _ := strings.Cut(p.restOfLine(), " ::")
	node, end, err := p.f.Module.ParseMetadata(text)
	if err != nil {
		p.failIR(p.pos, err)
	}
	p.pos += end
	p.skip()
	return node
}

var floatKeywords = []string{mir.Half: "half", mir.BFloat: "bfloat", mir.Single: "float", mir.Double: "double"}

func (p *parser) keywordOperand() mir.Operand {
	start, word := p.pos, p.word()
	if len(word) > 1 && isDigit(word[1]) && strings.ContainsRune("isp", rune(word[0])) {
		return p.typedInteger(start, word)
	}
	if format := slices.Index(floatKeywords, word); format >= 0 {
		return p.float(mir.FloatFormat(format))
	}
	if mask := p.f.Target.RegMask(word); mask != nil {
		return mir.Preserved(mask)
	}
	var inside func() mir.Operand
	switch word {
	case "intpred":
		inside = func() mir.Operand { return p.predicate(mir.IntEQ, mir.IntSLE) }
	case "floatpred":
		inside = func() mir.Operand { return p.predicate(mir.FloatFalse, mir.FloatTrue) }
	case "intrinsic":
		inside = p.intrinsic
	case "shufflemask":
		inside = p.shuffleMask
	case "blockaddress":
		inside = p.blockAddress
	case "target-flags":
		return p.flaggedOperand()
	case "fp128", "x86_fp80", "ppc_fp128", "CustomRegMask", "liveout", "target-index", "dbg-instr-ref":
		mir.Refusef("the operand %s", word)
	default:
		p.failAt(start, "expected a machine operand")
	}
	p.expect('(')
	o := inside()
	p.expect(')')
	return o
}

func (p *parser) typedInteger(start int, typeName string) mir.Operand {
	bits, err := strconv.Atoi(typeName[1:])
	if err != nil || bits < 1 || bits > mir.MaxScalarBits || typeName[0] != 'i' {
		p.failAt(start, "expected an integer type")
	}
	start, text := p.pos, p.word()
	if small, err := strconv.ParseInt(text, 10, 64); err == nil {
		return mir.Int(bits, small)
	}
	if wide, ok := new(big.Int).SetString(text, 10); ok {
		return mir.BigInt(bits, wide)
	}
	truth := slices.Index([]string{"false", "true"}, text)
	if truth < 0 || bits != 1 {
		p.failAt(start, "expected an integer literal")
	}
	return mir.Int(1, int64(truth))
}

func (p *parser) float(format mir.FloatFormat) mir.Operand {
	start := p.pos
	for isNameByte[p.peek()] || p.peek() == '+' {
		p.pos++
	}
	bits, ok := ir.ParseFloat(format.IR(), p.text[start:p.pos])
	if !ok {
		p.failAt(start, "floating point constant invalid for type")
	}
	p.skip()
	return mir.Float(format, bits)
}

func (p *parser) predicate(first, last mir.Predicate) mir.Operand {
	for c := first; c <= last; c++ {
		if p.takeWord(c.String()) {
			return mir.Pred(c)
		}
	}
	p.fail("invalid predicate")
	return mir.Operand{}
}

func (p *parser) intrinsic() mir.Operand {
	start := p.pos
	p.expect('@')
	name := p.name()
	id, ok := p.f.Target.Intrinsic(name)
	if !ok && strings.HasPrefix(name, "llvm.") {
		mir.Refusef("the intrinsic @%s", name)
	} else if !ok {
		p.failAt(start, "unknown intrinsic name")
	}
	return mir.Intrinsic(id)
}

func (p *parser) shuffleMask() mir.Operand {
	var lanes []int
	for more := true; more; more = p.take(',') {
		if p.takeWord("undef") {
			lanes = append(lanes, -1)
		} else {
			lanes = append(lanes, max(int(int32(p.integer())), -1))
		}
	}
	return mir.ShuffleMask(lanes)
}

func (p *parser) blockAddress() mir.Operand {
	start := p.pos
	fn, ok := p.global().(*ir.Function)
	if !ok {
		p.failAt(start, "expected an IR function reference")
	}
	p.expect(',')
	return mir.AddressOf(mir.BlockAddress{Function: fn, Block: p.irBlock(fn)})
}

func (p *parser) flaggedOperand() mir.Operand {
	p.expect('(')
	start, name := p.pos, p.word()
	flags := slices.Index(p.f.Target.Names().OperandFlags, name)
	if flags < 0 {
		p.failAt(start, "use of undefined target flag '%s'", name)
	}
	p.expect(')')
	if p.atRegister() || p.at("target-flags") {
		p.fail("this operand can't have target flags")
	}
	o := p.operand()
	o.SetTargetFlags(uint8(flags))
	return o
}
