package mirtext

import (
	"math"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/hashed"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

type parser struct {
	scanner
	src *Source
	f   *mir.Function

	// The text's numbers and names are not kept: registers, blocks and stack objects are numbered as they appear.
	byNumber     map[int]mir.Reg
	byLowNumber  []mir.Reg
	byName       map[string]mir.Reg
	blocks       hashed.Table[int, *mir.Block]
	frameIndices map[stackName]int
	// undeclared holds where each register without a class or bank was first seen.
	undeclared []position
	// later are the fields that may refer to blocks, or to registers declared behind them.
	later []func()

	operands []mir.Operand
	ties     [][2]int
}

type stackName struct {
	id    int
	fixed bool
}

type position struct{ line, column int }

// Parse fills f, which has its IR, target and Info but nothing else. An error is an *ir.Error or a *mir.Unsupported.
func (s *Source) Parse(f *mir.Function) (err error) {
	defer catch(&err)
	start := scanner{file: s.file, text: s.body.text, line: s.body.line, comments: s.body.comments}
	p := mir.Kept[parser](f)
	*p = parser{
		scanner: start, src: s, f: f,
		byLowNumber: p.byLowNumber[:0], undeclared: p.undeclared[:0], operands: p.operands,
		blocks: p.blocks,
	}
	p.blocks.Reset(0)
	stated, holding := p.header()
	p.declareBlocks()
	for _, field := range p.later {
		field()
	}
	p.scanner = start
	for i, b := range f.Blocks {
		var next *mir.Block
		if i+1 < len(f.Blocks) {
			next = f.Blocks[i+1]
		}
		p.block(b, next)
	}
	for i, at := range p.undeclared {
		if at.line != 0 {
			fail(s.file, at.line, at.column, "cannot determine class or bank of virtual register %s",
				p.spelling(target.Virtual(i)))
		}
	}
	computed := computedProperties(f)
	if wrong := holding & stated &^ computed & (mir.NoPhis | mir.IsSSA | mir.NoVRegs); wrong != 0 {
		s.failAt(&s.header, "%s does not have all of the properties noPhis, isSSA and noVRegs that it states", f.Name)
	}
	f.Props = holding | computed&^stated
	f.Info.Loaded(f)
	return nil
}

func computedProperties(f *mir.Function) mir.Properties {
	props := mir.NoPhis | mir.IsSSA
	if f.NumRegs() == 0 {
		props |= mir.NoVRegs
	}
	for mi := range f.Instrs() {
		if mi.Op.IsPhi() {
			props &^= mir.NoPhis
		} else if mi.Op == op.FAKE_USE {
			props |= mir.HasFakeUses
		}
	}
	for i := range f.NumRegs() {
		if def := f.DefOperand(target.Virtual(i)); def != nil && (def.Sub != 0 || !f.HasOneDef(def.Reg())) {
			props &^= mir.IsSSA
		}
	}
	return props
}

func (p *parser) blockWith(id int) **mir.Block { return p.blocks.At(hashed.Sum(0).Add(uint64(id)), id) }

func (p *parser) atLabel() bool { return p.at("bb.") }

// declareBlocks makes the blocks in a first pass, since instructions refer to later ones.
func (p *parser) declareBlocks() {
	for ; p.nextLine(); p.toLineEnd() {
		if !p.atLabel() {
			if len(p.f.Blocks) == 0 {
				p.fail("expected a basic block definition before instructions")
			}
			continue
		}
		start := p.pos
		p.pos += len("bb.")
		id, b := p.digits(math.MaxInt32), p.f.NewBlock(nil)
		if *p.blockWith(id) != nil {
			p.failAt(start, "redefinition of machine basic block with id #%d", id)
		}
		*p.blockWith(id) = b
		if p.takePrefix(".") {
			name := p.word()
			if b.IR, _ = p.f.IR.Named(name).(*ir.Block); b.IR == nil {
				p.failAt(start, "basic block '%s' is not defined in the function '%s'", name, p.f.Name)
			}
		}
		p.skip()
		if p.take('(') {
			p.blockAttributes(b)
		}
		p.expect(':')
	}
	if len(p.f.Blocks) == 0 {
		p.src.failAt(&p.src.header, "machine function '%s' requires at least one machine basic block in its body",
			p.f.Name)
	}
}

func (p *parser) blockAttributes(b *mir.Block) {
	for more := true; more; more = p.take(',') {
		if p.at("%ir-block.") {
			b.IR = p.irBlock(p.f.IR)
			continue
		}
		rest := p.restOfLine()
		end := strings.IndexAny(rest, ",)")
		if end <= 0 {
			p.fail("expected a basic block attribute")
		}
		b.Attributes = append(b.Attributes, strings.TrimSpace(rest[:end]))
		p.pos += end
	}
	p.expect(')')
}

func (p *parser) block(b, next *mir.Block) {
	p.nextLine()
	p.pos += strings.IndexByte(p.text[p.pos:], ':')
	p.expect(':')
	listed := false
	for ; p.nextLine(); p.endOfLine() {
		if p.takeWord("successors") {
			listed = true
			p.list(func() { p.successor(b) })
		} else if p.takeWord("liveins") {
			p.list(func() { p.liveIn(b) })
		} else {
			break
		}
	}
	for inBundle := false; p.nextLine() && !p.atLabel(); {
		if inBundle && p.take('}') {
			inBundle = false
			continue
		}
		mi := p.instruction()
		if inBundle {
			mi.Flags |= mir.Bundled
		}
		b.Insert(mi, nil)
		inBundle = inBundle || p.take('{')
	}
	if !listed {
		for _, to := range b.ImpliedSuccs(next) {
			b.AddSucc(to, mir.Unknown)
		}
	}
	b.NormalizeProbs()
}

func (p *parser) endOfLine() {
	if p.peek() != '\n' {
		p.fail("expected line break at the end of a list")
	}
}

func (p *parser) list(item func()) {
	p.expect(':')
	for more := p.peek() != '\n'; more; more = p.take(',') {
		item()
	}
}

func (p *parser) successor(b *mir.Block) {
	to, weight := p.blockReference(), int64(0)
	if p.take('(') {
		weight = p.integer()
		p.expect(')')
	}
	b.AddSucc(to, mir.Probability(weight))
}

func (p *parser) liveIn(b *mir.Block) {
	if p.peek() != '$' {
		p.fail("expected a named register")
	}
	in := mir.LiveIn{Reg: p.register()}
	if p.take(':') {
		in.Lanes = uint64(p.integer())
	}
	b.LiveIns = append(b.LiveIns, in)
}

// instrFlagNames[i] spells the flag 1<<i.
var instrFlagNames = []string{
	"frame-setup", "frame-destroy", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "nuw", "nsw", "exact",
	"nofpexcept", "nomerge", "unpredictable", "noconvergent", "nneg", "disjoint", "nusw", "samesign",
}

func (p *parser) instruction() *mir.Instr {
	p.operands, p.ties = p.operands[:0], p.ties[:0]
	line := p.line
	for more := p.atRegister(); more; more = p.take(',') && p.atRegister() {
		p.operands = append(p.operands, p.registerOperand(mir.Define))
	}
	if len(p.operands) > 0 {
		p.expect('=')
	}
	var flags mir.Flags
	for p.peek() >= 'a' {
		i := slices.Index(instrFlagNames, p.peekWord())
		if i < 0 {
			break
		}
		flags |= 1 << i
		p.word()
	}
	code := p.opcode()
	for !p.atOperandsEnd() && !p.atNote() {
		p.operands = append(p.operands, p.operand())
		if !p.atOperandsEnd() && !p.take(',') {
			p.fail("expected ',' before the next machine operand")
		}
	}
	mi := p.f.NewInstrFor(code, len(p.operands)).Add(p.operands...)
	mi.Flags, mi.Line = flags, int32(line)
	p.requireImplicit(mi)
	for _, tie := range p.ties {
		if tie[0] >= mi.Len() || !mi.Operand(tie[0]).IsDef() {
			p.fail("use of invalid tied-def operand index '%d'", tie[0])
		}
		mi.Tie(tie[0], tie[1])
	}
	p.notes(mi)
	if p.takePrefix("::") {
		p.skip()
		for more := true; more; more = p.take(',') {
			mi.Mem = append(mi.Mem, p.memOperand())
		}
	}
	if !p.atOperandsEnd() {
		p.fail("expected the end of the instruction")
	}
	return mi
}

func (p *parser) atOperandsEnd() bool { return p.peek() == '\n' || p.peek() == '{' || p.at("::") }

func (p *parser) opcode() op.Code {
	name := p.peekWord()
	code, ok := p.f.Target.Opcode(name)
	switch {
	case name == "":
		p.fail("expected a machine instruction")
	case !ok && p.f.Target.Names().Owns(name), code == op.CFI_INSTRUCTION:
		mir.Refusef("the instruction %s", name)
	case !ok:
		p.fail("unknown machine instruction name '%s'", name)
	}
	p.pass(name)
	return code
}

// requireImplicit insists on the implicit operands of the opcode, since nothing adds them later.
func (p *parser) requireImplicit(mi *mir.Instr) {
	if len(mi.Desc.ImplicitDefs)+len(mi.Desc.ImplicitUses) == 0 || mi.Is(target.Call) {
		return
	}
	for i, regs := range [...][]mir.Reg{mi.Desc.ImplicitDefs, mi.Desc.ImplicitUses} {
		for _, r := range regs {
			if !slices.ContainsFunc(p.operands, func(o mir.Operand) bool {
				return o.IsDef() == (i == 0) && o.Reg().IsPhysical() && o.Reg().Overlaps(r)
			}) {
				p.fail("missing implicit register operand '%s $%s'", [...]string{"implicit-def", "implicit"}[i],
					p.f.Target.RegName(r))
			}
		}
	}
}

var noteKeys = [...]string{"pcsections", "mmra", "debug-location"}

func (p *parser) atNote() bool {
	c := p.peek()
	return slices.ContainsFunc(noteKeys[:], func(key string) bool { return key[0] == c && p.peekWord() == key })
}

func noteSlot(n *mir.Notes, key string) **ir.MDNode {
	switch key {
	case noteKeys[0]:
		return &n.PCSections
	case noteKeys[1]:
		return &n.MMRA
	case noteKeys[2]:
		return &n.DebugLoc
	}
	return nil
}

func (p *parser) notes(mi *mir.Instr) {
	for !p.atOperandsEnd() {
		if mi.Notes == nil {
			mi.Notes = &mir.Notes{}
		}
		slot := noteSlot(mi.Notes, p.peekWord())
		if slot == nil {
			return
		}
		p.word()
		*slot = p.metadata()
		p.take(',')
	}
}
