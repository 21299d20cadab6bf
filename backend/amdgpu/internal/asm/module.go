package asm

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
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
	// version is that of the HSA code object.
	version int
	printed map[*ir.Function]*usage
	kernels []kernelNote
	// most is the greatest use of registers among the callable functions.
	most amounts
	// started counts the functions so far, which labels are numbered by.
	started  int
	pipeline pipeline
}

// NewModule starts the text of a module.
func NewModule(m *ir.Module, st *subtarget.Subtarget, switches *fn.Switches) (*Module, error) {
	out := &Module{ir: m, st: st, version: switches.VersionFor(m), printed: map[*ir.Function]*usage{}}
	if st.OS == subtarget.HSA && (out.version < 4 || out.version > 6) {
		return nil, &mir.Unsupported{What: "code object version " + itoa(out.version)}
	}
	out.linked, out.showEncodings = map[*ir.Global]bool{}, switches.ShowEncodings
	out.out = make([]byte, 0, (len(m.Functions)+1)*2<<10)
	if st.OS == subtarget.HSA || st.OS == subtarget.PAL {
		out.put("\t.amdgcn_target \"", out.targetID(), "\"\n")
	}
	if st.OS == subtarget.HSA {
		out.put("\t.amdhsa_code_object_version ", itoa(out.version), "\n")
	}
	if len(m.Asm) > 0 {
		out.comment("Start of file scope inline assembly")
		out.put(strings.Join(m.Asm, "\n"), "\n\n")
		out.comment("End of file scope inline assembly")
	}
	for _, g := range m.Globals {
		if shared := g.Ty.AddrSpace == addrspace.Local; shared && g.Init != nil && !g.Alias && !ir.IsUndef(g.Init) {
			return nil, mir.Diagnostic("<unknown>:0: error: " + g.Name + ": unsupported initializer for address space")
		}
		if !out.canPrint(g) {
			return nil, &mir.Unsupported{What: "the global variable @" + g.Name}
		}
	}
	return out, nil
}

func (m *Module) targetID() string {
	parts := append(strings.Split(m.ir.Triple, "-"), "", "", "")
	id := strings.Join(parts[:4], "-") + "-" + m.st.Name()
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
	var name string
	switch {
	case p.IR.Section != "":
		name = strconv.Quote(p.IR.Section)
	case p.IR.Attrs.Has("hot"):
		name = ".text.hot."
	case p.IR.Attrs.Has("cold"):
		name = ".text.unlikely."
	default:
		return "\t.text\n"
	}
	return "\t.section\t" + name + ",\"ax\",@progbits\n"
}

// Add prints a function. It works on a copy of the printer, so a refusal leaves the text as it was.
func (m *Module) Add(f *mir.Function) error {
	if cap(m.out)-len(m.out) < 4<<10 { // append would grow a long text by only a quarter
		m.out = slices.Grow(m.out, len(m.out)+16<<10)
	}
	p := m.printer
	p.Func = fn.Of(f)
	p.number = m.started
	m.started++
	name := symbolName(&f.IR.Symbol)
	kernel := fn.IsKernel(f.IR.CallConv)
	align := 4
	if p.FI.Entry {
		align = 256
	}
	used := p.measure(m.printed)
	// Behind a call of an unknown function may be any registers, which only HSA's descriptor can say.
	known := !used.total.unknownCall
	if known && m.st.OS != subtarget.HSA && m.st.OS != subtarget.PAL {
		p.config(used.total)
	}
	p.put(p.section())
	head := append(binding(&f.IR.Symbol), "\t.p2align\t"+itoa(bits.Len(uint(max(align, f.IR.Align)))-1),
		"\t.type\t"+name+",@function")
	mesaKernel := kernel && m.st.OS == subtarget.Mesa
	if mesaKernel {
		head = append(head, "\t.amdgpu_hsa_kernel "+name)
	}
	p.put(head[0])
	p.comment("-- Begin function " + f.Name)
	p.put(strings.Join(head[1:], "\n"), "\n", name, ":")
	p.comment("@" + ir.QuoteName(f.Name))
	if mesaKernel && known {
		p.kernelCode(used.total)
	}
	used.bytes = p.body()
	if kernel && m.st.OS == subtarget.HSA {
		p.descriptor(name, used)
		m.kernels = append(m.kernels, p.metadata(used))
	}
	end := ".Lfunc_end" + itoa(p.number)
	p.put(end, ":\n\t.size\t", name, ", ", end, "-", name, "\n")
	p.comment("-- End function")
	p.resourceSymbols(used)
	p.summary(used)
	m.out, m.statements, m.farJumps = p.out, p.statements, p.farJumps
	if m.st.OS == subtarget.PAL && (p.FI.OwnsStack() || f.IR.CallConv == ir.CallAMDGPUGfx) {
		m.pipeline.add(&p, used.total.and(m.unknownCallee(used)))
	}
	if !p.FI.Entry {
		m.printed[f.IR] = used
		m.most = m.most.and(used.own)
	}
	return nil
}

// unknownCallee gives the registers that a function's unknown callees may take: those of any callable function so far.
func (m *Module) unknownCallee(u *usage) amounts {
	if !u.total.unknownCall {
		return amounts{}
	}
	return amounts{sgprs: m.most.sgprs, vgprs: m.most.vgprs, agprs: m.most.agprs}
}

// Finish gives the whole text.
func (m *Module) Finish() []byte {
	m.put("\t.text\n")
	if m.st.OS == subtarget.HSA || m.st.OS == subtarget.PAL {
		m.padding()
	}
	m.put("\t.section\t.AMDGPU.gpr_maximums,\"\",@progbits\n")
	m.put("\t.set amdgpu.max_num_vgpr, ", itoa(m.most.vgprs), "\n")
	m.put("\t.set amdgpu.max_num_agpr, ", itoa(m.most.agprs), "\n")
	m.put("\t.set amdgpu.max_num_sgpr, ", itoa(m.most.sgprs), "\n\t.text\n")
	for _, g := range m.ir.Globals {
		m.variable(g)
		m.sharedVariable(g)
	}
	for _, f := range m.ir.Functions {
		if f.IsDeclaration() && !strings.HasPrefix(f.Name, "llvm.") {
			m.declare(&f.Symbol)
		}
	}
	for _, ident := range m.ir.Named("llvm.ident") {
		m.put("\t.ident\t", strconv.Quote(ident.Text(0)), "\n")
	}
	m.put("\t.section\t\".note.GNU-stack\",\"\",@progbits\n")
	if m.st.OS == subtarget.HSA {
		m.note()
	} else {
		m.put("\t.amd_amdgpu_isa \"", m.targetID(), "\"\n")
	}
	// Metadata that the front end has begun would have to be merged with ours.
	if m.ir.Named("amdgpu.pal.metadata.msgpack") == nil && m.ir.Named("amdgpu.pal.metadata") == nil {
		m.pipeline.write(&m.printer)
	}
	return m.out
}

// declare tells the linker what is known of a symbol that is defined elsewhere.
func (m *Module) declare(s *ir.Symbol) {
	for _, line := range binding(s) {
		if !strings.HasPrefix(line, "\t.globl") {
			m.put(line, "\n")
		}
	}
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
