package asm

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// Module collects the text of a module.
type Module struct {
	ir *ir.Module
	st *subtarget.Subtarget
	// printer has no function between calls of Add.
	printer
	// defined lists the functions with bodies, which labels are numbered by.
	defined []*ir.Function
	kernels []string
	// most is the greatest use of registers among the callable functions.
	most usage
}

// NewModule starts the text of a module.
func NewModule(m *ir.Module, st *subtarget.Subtarget) (*Module, error) {
	if len(m.Asm) > 0 {
		return nil, &mir.Unsupported{What: "module-level assembly"}
	}
	out := &Module{ir: m, st: st, defined: slices.DeleteFunc(slices.Clone(m.Functions), (*ir.Function).IsDeclaration)}
	out.out = make([]byte, 0, (len(out.defined)+1)*2<<10)
	if st.OS == subtarget.HSA || st.OS == subtarget.PAL {
		out.put("\t.amdgcn_target \"", out.targetID(), "\"\n")
	}
	if st.OS == subtarget.HSA {
		out.put("\t.amdhsa_code_object_version ", itoa(out.codeObjectVersion()), "\n")
	}
	for _, g := range m.Globals {
		if !out.canPrint(g) {
			return nil, &mir.Unsupported{What: "the global variable @" + g.Name}
		}
	}
	return out, nil
}

func (m *Module) targetID() string {
	parts := append(strings.Split(m.ir.Triple, "-"), "", "", "")
	id := strings.Join(parts[:4], "-") + "-" + m.st.CPU
	for i, setting := range [...]subtarget.Setting{m.st.SRAMECC, m.st.Xnack} {
		if setting >= subtarget.Off {
			id += [...]string{":sramecc", ":xnack"}[i] + "-+"[setting-subtarget.Off:][:1]
		}
	}
	return id
}

func symbolOf(v ir.Value) *ir.Symbol {
	if g, ok := v.(*ir.Global); ok {
		return &g.Symbol
	}
	return &v.(*ir.Function).Symbol
}

func symbolName(s *ir.Symbol) string {
	name := s.Name
	if s.Unnamed {
		name = "__unnamed_" + name
	}
	if s.Linkage == ir.Private {
		name = ".L" + name
	}
	if strings.ContainsFunc(name, func(r rune) bool {
		return (r|' ' < 'a' || r|' ' > 'z') && (r < '0' || r > '9') && r != '_' && r != '.' && r != '$'
	}) {
		return fmt.Sprintf("%q", name)
	}
	return name
}

// binding gives the directives that say who can see a symbol.
func binding(s *ir.Symbol) (lines []string) {
	if s.Visibility != ir.DefaultVisibility && !s.IsLocal() {
		lines = append(lines, [...]string{ir.Hidden: "\t.hidden\t", ir.Protected: "\t.protected\t"}[s.Visibility]+
			symbolName(s))
	}
	if s.Linkage == ir.External {
		return append(lines, "\t.globl\t"+symbolName(s))
	} else if !s.IsLocal() {
		return append(lines, "\t.weak\t"+symbolName(s))
	}
	return lines
}

// section gives the directive that leads to the function's code.
func (p *printer) section() string {
	if p.IR.Section == "" {
		return "\t.text\n"
	}
	return fmt.Sprintf("\t.section\t%q,\"ax\",@progbits\n", p.IR.Section)
}

// Add prints a function. It works on a copy of the printer, so a refusal leaves the text as it was.
func (m *Module) Add(f *mir.Function) error {
	p := m.printer
	p.Func = fn.Of(f)
	p.number = slices.Index(m.defined, f.IR)
	name := symbolName(&f.IR.Symbol)
	kernel := fn.IsKernel(f.IR.CallConv)
	align := 4
	if p.FI.Entry {
		align = 256
	}
	p.put(p.section())
	head := append(binding(&f.IR.Symbol), "\t.p2align\t"+itoa(bits.Len(uint(max(align, f.IR.Align)))-1),
		"\t.type\t"+name+",@function")
	p.put(head[0])
	p.comment("-- Begin function " + f.Name)
	p.put(strings.Join(head[1:], "\n"), "\n", name, ":")
	p.comment("@" + ir.QuoteName(f.Name))
	used := p.measure()
	used.bytes = p.body()
	if kernel && m.st.OS == subtarget.HSA {
		p.descriptor(name, &used, m.codeObjectVersion())
		m.kernels = append(m.kernels, p.metadata(&used, m.codeObjectVersion()))
	}
	end := ".Lfunc_end" + itoa(p.number)
	p.put(end, ":\n\t.size\t", name, ", ", end, "-", name, "\n")
	p.comment("-- End function")
	p.summary(name, &used)
	m.out = p.out
	if !p.FI.Entry {
		m.most.vgprs, m.most.sgprs = max(m.most.vgprs, used.vgprs), max(m.most.sgprs, used.sgprs)
	}
	return nil
}

// Finish gives the whole text.
func (m *Module) Finish() []byte {
	m.put("\t.text\n")
	if m.st.OS == subtarget.HSA || m.st.OS == subtarget.PAL {
		m.padding()
	}
	for _, g := range m.ir.Globals {
		m.variable(g)
	}
	m.out = fmt.Appendf(m.out, "\t.section\t.AMDGPU.gpr_maximums,\"\",@progbits\n\t.set amdgpu.max_num_vgpr, %d\n"+
		"\t.set amdgpu.max_num_agpr, 0\n\t.set amdgpu.max_num_sgpr, %d\n\t.text\n", m.most.vgprs, m.most.sgprs)
	m.put("\t.section\t\".note.GNU-stack\",\"\",@progbits\n")
	if m.st.OS != subtarget.HSA {
		m.put("\t.amd_amdgpu_isa \"", m.targetID(), "\"\n")
		return m.out
	}
	kernels := "\n" + strings.Join(m.kernels, "")
	if m.kernels == nil {
		kernels = "  []\n"
	}
	m.put("\t.amdgpu_metadata\n---\namdhsa.kernels:", kernels, "amdhsa.target:   '", m.targetID(),
		"'\namdhsa.version:\n  - 1\n  - ",
		itoa(min(m.codeObjectVersion()-3, 2)), "\n...\n\n\t.end_amdgpu_metadata\n")
	return m.out
}

// padding ends the code with harmless words, since instructions are fetched ahead.
func (m *Module) padding() {
	const nop, codeEnd = 0xbf800000, 0xbf9f0000
	word := int64(codeEnd)
	line := 6
	lines := 3
	switch {
	case m.st.Has(subtarget.GFX90AInsts):
		word, lines = nop, 16
	case m.st.Gen >= subtarget.GFX11:
		line = 7
	case m.st.Gen < subtarget.GFX10:
		return
	}
	m.out = fmt.Appendf(m.out, "\t.p2alignl %d, %d\n\t.fill %d, 4, %[2]d\n", line, word, lines<<line/4)
}
