package mirtext

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// memFlagNames[i] spells the flag mir.MemVolatile<<i.
var memFlagNames = []string{"volatile", "non-temporal", "dereferenceable", "invariant"}

var areaNames = []string{
	mir.AreaStack: "stack", mir.AreaGOT: "got", mir.AreaJumpTable: "jump-table", mir.AreaConstantPool: "constant-pool",
}

// attachments lists the metadata of an access, in the order of printing.
func attachments(m *mir.MemOperand) [5]attachment {
	return [...]attachment{
		{"tbaa", &m.TBAA}, {"alias.scope", &m.Scope}, {"noalias", &m.NoAlias},
		{"noalias.addrspace", &m.NoAliasAddrSpace}, {"range", &m.Range},
	}
}

type attachment struct {
	key  string
	node **ir.MDNode
}

func (p *parser) memOperand() *mir.MemOperand {
	p.expect('(')
	m := &mir.MemOperand{Flags: p.memFlags(), BaseAlign: 1}
	if p.takeWord("syncscope") {
		p.expect('(')
		m.SyncScope = p.name()
		p.expect(')')
	}
	m.Ordering = p.ordering()
	m.FailureOrdering = p.ordering()
	switch {
	case p.take('('):
		m.Type = p.lowLevelType()
		p.expect(')')
	case isDigit(p.peek()):
		m.Type = mir.Scalar(8 * p.digits(mir.MaxScalarBits/8))
		p.skip()
	case !p.takeWord("unknown-size"):
		p.fail("expected memory LLT, the size integer literal or 'unknown-size' after memory operation")
	}
	if m.Type != 0 {
		m.BaseAlign = 1 << bits.Len(uint(m.Type.Bytes()-1))
	}
	if p.takeWord(preposition(m)) {
		p.place(&m.Place)
	}
	for p.take(',') {
		p.memAttribute(m)
	}
	p.expect(')')
	return m
}

func preposition(m *mir.MemOperand) string {
	switch {
	case !m.Is(mir.MemStore):
		return "from"
	case !m.Is(mir.MemLoad):
		return "into"
	}
	return "on"
}

func (p *parser) memFlags() (flags mir.MemFlags) {
	for !p.at("load") && !p.at("store") {
		names, first := memFlagNames, mir.MemVolatile
		if p.peek() == '"' {
			names, first = p.f.Target.Names().MemFlags, mir.MemTarget
		}
		start := p.pos
		i := slices.Index(names, p.name())
		if i < 0 {
			p.failAt(start, "expected 'load' or 'store' memory operation, or one of its flags")
		}
		flags |= first << i
	}
	if p.takeWord("load") {
		flags |= mir.MemLoad
	}
	if p.takeWord("store") {
		flags |= mir.MemStore
	}
	return flags
}

func (p *parser) ordering() ir.Ordering {
	for o := ir.Unordered; o <= ir.SeqCst; o++ {
		if p.takeWord(o.String()) {
			return o
		}
	}
	return ir.NotAtomic
}

func (p *parser) place(at *mir.Place) {
	start := p.pos
	switch {
	case p.takeWord("unknown-address"):
	case p.at("%ir."):
		at.Value = p.local(p.f.IR, "%ir.")
	case p.peek() == '@':
		at.Value = p.global()
	case p.peek() == '`':
		var err error
		if at.Value, _, err = p.f.Module.ParseConstant(p.delimited('`')); err != nil {
			p.failIR(start+1, err)
		}
	case p.peek() == '%':
		at.Area, at.Index, at.AddrSpace = mir.AreaFrame, p.frameIndex(), p.f.Module.Layout.AllocaAddrSpace
	case p.takeWord("custom"):
		at.Area, at.Index = mir.AreaCustom, slices.Index(p.f.Target.Names().CustomMemory, p.name())
	case p.takeWord(areaNames[mir.AreaStack]):
		at.Area, at.AddrSpace = mir.AreaStack, p.f.Module.Layout.AllocaAddrSpace
	default:
		at.Area, at.AddrSpace = mir.Area(max(slices.Index(areaNames, p.word()), 0)),
			p.f.Target.Names().ConstantAddrSpace
		if at.Area == mir.NoArea {
			p.failAt(start, "expected an IR value reference")
		}
	}
	if at.Area == mir.AreaCustom && at.Index < 0 {
		p.failAt(start, "unknown custom memory")
	}
	if at.Value != nil {
		if !at.Value.Type().IsPointer() {
			p.failAt(start, "expected a pointer IR value")
		}
		at.AddrSpace = at.Value.Type().AddrSpace
	}
	at.Offset = p.offset()
}

func (p *parser) memAttribute(m *mir.MemOperand) {
	start := p.pos
	switch {
	case p.takeWord("align") || p.takeWord("basealign"):
		if m.BaseAlign = int(p.integer()); m.BaseAlign <= 0 || bits.OnesCount(uint(m.BaseAlign)) != 1 {
			p.failAt(start, "expected a power-of-2 literal after 'align'")
		}
		return
	case p.takeWord("addrspace"):
		m.AddrSpace = p.digits(mir.MaxAddrSpace)
		p.skip()
		return
	case p.takePrefix("!"):
		for _, a := range attachments(m) {
			if p.takeWord(a.key) {
				*a.node = p.metadata()
				return
			}
		}
	}
	p.failAt(start, "expected 'align', 'basealign', 'addrspace', '!tbaa', '!alias.scope', '!noalias' or '!range'")
}
