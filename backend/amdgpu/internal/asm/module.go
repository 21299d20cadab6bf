package asm

import (
	"bytes"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/slab"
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
	buffer   *[]byte
}

// buffers holds the memory in which earlier texts grew.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// NewModule starts the text of a module.
func NewModule(m *ir.Module, st *subtarget.Subtarget, switches *fn.Switches) (*Module, error) {
	out := &Module{ir: m, st: st, version: switches.VersionFor(m), printed: map[*ir.Function]*usage{}}
	if st.OS == subtarget.HSA && (out.version < 4 || out.version > 6) {
		return nil, &mir.Unsupported{What: "code object version " + itoa(out.version)}
	}
	out.linked, out.showEncodings = map[*ir.Global]bool{}, switches.ShowEncodings
	out.buffer = buffers.Get().(*[]byte)
	out.out = (*out.buffer)[:0]
	if st.OS == subtarget.HSA || st.OS == subtarget.PAL {
		out.putAll("\t.amdgcn_target \"", out.targetID(), "\"\n")
	}
	if st.OS == subtarget.HSA {
		out.putAll("\t.amdhsa_code_object_version ", itoa(out.version), "\n")
	}
	if len(m.Asm) > 0 {
		out.comment("Start of file scope inline assembly")
		out.putAll(strings.Join(m.Asm, "\n"), "\n\n")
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
	for i := range len(name) {
		if c := name[i]; c|' '-'a' >= 26 && c-'0' >= 10 && c != '_' && c != '.' && c != '$' {
			return strconv.Quote(name)
		}
	}
	return name
}

// binding gives the directives that say who can see a symbol; each may be empty.
func binding(s *ir.Symbol) (visibility, linkage string) {
	if s.IsLocal() {
		return "", ""
	}
	visibility = [...]string{ir.Hidden: "\t.hidden\t", ir.Protected: "\t.protected\t"}[s.Visibility]
	if s.Linkage == ir.External {
		return visibility, globl
	}
	return visibility, "\t.weak\t"
}

const globl = "\t.globl\t"

// bind writes those directives.
func (p *printer) bind(s *ir.Symbol) {
	visibility, linkage := binding(s)
	p.directive(visibility, s)
	p.directive(linkage, s)
}

func (p *printer) directive(directive string, s *ir.Symbol) {
	if directive != "" {
		p.putAll(directive, symbolName(s), "\n")
	}
}

// head writes the directives before a function. The first has a comment.
func (p *printer) head(name string) {
	align := 4
	if p.FI.Entry {
		align = 256
	}
	commented := false
	endLine := func() {
		if !commented {
			p.startComment(commentColumn)
			p.put("-- Begin function ")
			p.put(p.Name)
			commented = true
		}
		p.put("\n")
	}
	visibility, linkage := binding(&p.IR.Symbol)
	for _, directive := range [...]string{visibility, linkage} {
		if directive != "" {
			p.putAll(directive, name)
			endLine()
		}
	}
	p.put("\t.p2align\t")
	p.count(bits.Len(uint(max(align, p.IR.Align))) - 1)
	endLine()
	p.putAll("\t.type\t", name, ",@function\n")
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
	const usualLine, usualRest = 48, 4 << 10
	m.out = slab.Room(m.out, usualLine*(f.NumInstrs()+len(f.Blocks))+usualRest)
	p := m.printer
	p.Func = fn.Of(f)
	p.number = m.started
	m.started++
	name := symbolName(&f.IR.Symbol)
	kernel := fn.IsKernel(f.IR.CallConv)
	used := p.measure(name, m.printed)
	// Behind a call of an unknown function may be any registers, which only HSA's descriptor can say.
	known := !used.total.unknownCall
	if known && m.st.OS != subtarget.HSA && m.st.OS != subtarget.PAL {
		p.config(used.total)
	}
	p.put(p.section())
	p.head(name)
	mesaKernel := kernel && m.st.OS == subtarget.Mesa
	if mesaKernel {
		p.putAll("\t.amdgpu_hsa_kernel ", name, "\n")
	}
	p.putAll(name, ":")
	p.startComment(commentColumn)
	p.putAll("@", ir.QuoteName(f.Name), "\n")
	if mesaKernel && known {
		p.kernelCode(used.total)
	}
	used.bytes = p.body()
	if kernel && m.st.OS == subtarget.HSA {
		p.descriptor(name, used)
		m.kernels = append(m.kernels, p.metadata(used))
	}
	p.put(".Lfunc_end")
	p.count(p.number)
	p.putAll(":\n\t.size\t", name, ", .Lfunc_end")
	p.count(p.number)
	p.putAll("-", name, "\n")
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

// Finish gives the whole text, and ends the module.
func (m *Module) Finish() []byte {
	m.put("\t.text\n")
	if m.st.OS == subtarget.HSA || m.st.OS == subtarget.PAL {
		m.padding()
	}
	m.put("\t.section\t.AMDGPU.gpr_maximums,\"\",@progbits\n")
	m.putAll("\t.set amdgpu.max_num_vgpr, ", itoa(m.most.vgprs), "\n")
	m.putAll("\t.set amdgpu.max_num_agpr, ", itoa(m.most.agprs), "\n")
	m.putAll("\t.set amdgpu.max_num_sgpr, ", itoa(m.most.sgprs), "\n\t.text\n")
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
		m.putAll("\t.ident\t", strconv.Quote(ident.Text(0)), "\n")
	}
	m.put("\t.section\t\".note.GNU-stack\",\"\",@progbits\n")
	if m.st.OS == subtarget.HSA {
		m.note()
	} else {
		m.putAll("\t.amd_amdgpu_isa \"", m.targetID(), "\"\n")
	}
	// Metadata that the front end has begun would have to be merged with ours.
	if m.ir.Named("amdgpu.pal.metadata.msgpack") == nil && m.ir.Named("amdgpu.pal.metadata") == nil {
		m.pipeline.write(&m.printer)
	}
	const largestKept = 4 << 20
	if cap(m.out) > largestKept {
		return m.out
	}
	defer buffers.Put(m.buffer)
	*m.buffer = m.out
	return bytes.Clone(m.out)
}

// declare tells the linker what is known of a symbol that is defined elsewhere.
func (m *Module) declare(s *ir.Symbol) {
	visibility, linkage := binding(s)
	m.directive(visibility, s)
	if linkage != globl {
		m.directive(linkage, s)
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
