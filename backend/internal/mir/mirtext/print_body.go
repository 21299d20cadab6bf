package mirtext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// Body spells the blocks of f, as dumps between passes show them.
func Body(f *mir.Function) string {
	p := printer{f: f, ir: ir.NewPrinter(f.Module)}
	p.body("")
	return string(p.out)
}

func (p *printer) body(indent string) {
	for i, b := range p.f.Blocks {
		if i > 0 {
			p.strs(indent, "\n")
		}
		p.str(indent)
		p.label(b)
		var next *mir.Block
		if i+1 < len(p.f.Blocks) {
			next = p.f.Blocks[i+1]
		}
		listed := p.successors(b, next, indent)
		if listed = p.liveIns(b, indent) || listed; listed && b.First() != nil {
			p.strs(indent, "\n")
		}
		for mi := b.First(); mi != nil; mi = mi.Next() {
			inside, continues := mi.Has(mir.Bundled), mi.Next() != nil && mi.Next().Has(mir.Bundled)
			p.str(indent)
			p.str("  ")
			if inside {
				p.str("  ")
			}
			p.instr(mi)
			if continues && !inside {
				p.str(" {")
			} else if inside && !continues {
				p.strs("\n", indent, "  }")
			}
			p.str("\n")
		}
	}
}

func (p *printer) label(b *mir.Block) {
	p.num("bb.", int64(b.Number))
	attributes := b.Attributes
	if b.IR != nil && b.IR.Name != "" {
		p.strs(".", b.IR.Name)
	} else if b.IR != nil {
		attributes = append([]string{"%ir-block." + b.IR.Ident()}, attributes...)
	}
	if len(attributes) > 0 {
		p.strs(" (", strings.Join(attributes, ", "), ")")
	}
	p.str(":\n")
}

func (p *printer) successors(b, next *mir.Block, indent string) bool {
	weights := !p.simplify || !evenlyLikely(b)
	if (len(b.Succs) == 0 || !weights) && slices.Equal(b.Succs, b.ImpliedSuccs(next)) {
		return false
	}
	p.strs(indent, "  successors:")
	for i, to := range b.Succs {
		if i > 0 {
			p.str(",")
		}
		p.num(" %bb.", int64(to.Number))
		if weights {
			p.out = fmt.Appendf(p.out, "(0x%08x)", uint32(b.SuccProb(i)))
		}
	}
	p.str("\n")
	return true
}

func evenlyLikely(b *mir.Block) bool {
	for i := range b.Succs {
		if b.SuccProb(i) != b.SuccProb(0) {
			return false
		}
	}
	return true
}

func (p *printer) liveIns(b *mir.Block, indent string) bool {
	if len(b.LiveIns) == 0 {
		return false
	}
	p.strs(indent, "  liveins: ")
	for i, in := range b.LiveIns {
		if i > 0 {
			p.str(", ")
		}
		p.reg(in.Reg)
		if in.Lanes != 0 {
			p.out = fmt.Appendf(p.out, ":0x%016X", in.Lanes)
		}
	}
	p.str("\n")
	return true
}
