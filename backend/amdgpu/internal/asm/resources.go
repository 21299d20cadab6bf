package asm

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/abi/frame"
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// amounts is what running a function takes of the machine.
type amounts struct {
	sgprs, vgprs, agprs int
	stack               int64
	vcc, flatScratch    bool
	dynamicStack        bool
	recursion           bool
	// unknownCall marks a call of a function that is not in the module, or not printed yet.
	unknownCall bool
}

// and gives what two functions take that run one after the other.
func (a amounts) and(b amounts) amounts {
	return amounts{
		sgprs:        max(a.sgprs, b.sgprs),
		vgprs:        max(a.vgprs, b.vgprs),
		agprs:        max(a.agprs, b.agprs),
		stack:        max(a.stack, b.stack),
		vcc:          a.vcc || b.vcc,
		flatScratch:  a.flatScratch || b.flatScratch,
		dynamicStack: a.dynamicStack || b.dynamicStack,
		recursion:    a.recursion || b.recursion,
		unknownCall:  a.unknownCall || b.unknownCall,
	}
}

// usage is what one function takes by itself, and with all that it calls. Behind an unknown call may be any function
// of the module, so the registers for that are settled only at its end.
type usage struct {
	own, total amounts
	// prefix starts the names of the symbols that hold the amounts.
	prefix  string
	callees []*usage
	// assumedStack is set aside for callees whose stack is not known.
	assumedStack int64
	bytes        int
}

// Before code object version 5 the runtime cannot grow the stack, so this much is assumed (observed with llc 21.1.8).
const (
	assumedForCall   = 16384
	assumedForObject = 4096
)

func (p *printer) ownAmounts() amounts {
	named := p.NamedRegisters()
	a := amounts{
		stack:        frame.Size(p.Func),
		vcc:          named.Any(isa.Slots(isa.VCC)),
		flatScratch:  named.Any(isa.Slots(isa.FlatScr)) || p.FI.Inputs[fn.FlatScratchInit].Present,
		dynamicStack: frame.IsDynamic(p.Func),
	}
	if p.M.Has(subtarget.ArchitectedFlatScratch) {
		a.flatScratch = false
	}
	for slot := range named.All() {
		switch {
		case slot < isa.NumSGPRs:
			a.sgprs = slot + 1
		case slot >= isa.FirstAGPRSlot:
			a.agprs = slot - isa.FirstAGPRSlot + 1
		case slot >= isa.FirstVGPRSlot:
			a.vgprs = slot - isa.FirstVGPRSlot + 1
		}
	}
	return a
}

func (p *printer) measure(name string, printed map[*ir.Function]*usage) *usage {
	u := &usage{own: p.ownAmounts(), prefix: name}
	if p.IR.Linkage == ir.Internal {
		u.prefix = inQuotes(u.prefix, ".L", "")
	}
	assumes := fn.CodeObjectVersion(p.Function) < 5 && p.M.OS != subtarget.PAL
	if assumes && u.own.dynamicStack {
		u.own.stack += assumedForObject
	}
	var below amounts
	for mi := range p.Having(target.Call) {
		callee := fn.Callee(mi)
		recurses := callee == nil || !callee.Attrs.Has("norecurse")
		u.own.recursion = u.own.recursion || recurses
		known := printed[callee]
		if known == nil {
			external := callee == nil || callee.IsDeclaration()
			u.own = u.own.and(amounts{
				vcc: true, flatScratch: p.M.Has(subtarget.FlatAddressSpace), dynamicStack: external, unknownCall: true,
			})
		} else if !slices.Contains(u.callees, known) {
			u.callees = append(u.callees, known)
			below = below.and(known.total)
		}
		if assumes && (known == nil || recurses && !mi.Is(target.Return)) {
			u.assumedStack = assumedForCall
		}
	}
	u.total = u.own.and(below)
	u.total.stack = u.own.stack + max(below.stack, u.assumedStack)
	return u
}

// inQuotes adds to a symbol's name, inside the quotes if it has any.
func inQuotes(name, before, after string) string {
	if bare, quoted := strings.CutPrefix(name, `"`); quoted {
		return `"` + before + strings.TrimSuffix(bare, `"`) + after + `"`
	}
	return before + name + after
}

func (u *usage) symbol(name string) string { return string(u.appendSymbol(nil, name)) }

func (u *usage) appendSymbol(out []byte, name string) []byte {
	if strings.HasPrefix(u.prefix, `"`) {
		return append(out, inQuotes(u.prefix, "", "."+name)...)
	}
	return append(append(append(out, u.prefix...), '.'), name...)
}

func (u *usage) ofCallees(name string) (symbols []string) {
	for _, callee := range u.callees {
		symbols = append(symbols, callee.symbol(name))
	}
	return symbols
}

// resourceSymbols defines the function's amounts, in terms of its callees'.
func (p *printer) resourceSymbols(u *usage) {
	// set starts the definition of a symbol.
	set := func(name string) {
		p.put("\t.set ")
		p.out = u.appendSymbol(p.out, name)
		p.put(", ")
	}
	// joined defines one as the function's own amount, joined with its callees'.
	joined := func(name, join string, own int) {
		set(name)
		if len(u.callees) == 0 {
			p.line("", own)
			return
		}
		p.putAll(join, "(", itoa(own), ", ", strings.Join(u.ofCallees(name), ", "), ")\n")
	}
	registers := func(name string, own int, most string) {
		if u.own.unknownCall {
			set(name)
			p.putAll("max(", itoa(own), ", amdgpu.", most, ")\n")
		} else {
			joined(name, "max", own)
		}
	}
	flag := func(name string, own, total bool) {
		if u.own.unknownCall {
			set(name)
			p.line("", bit(total))
		} else {
			joined(name, "or", bit(own))
		}
	}
	registers("num_vgpr", u.own.vgprs, "max_num_vgpr")
	registers("num_agpr", u.own.agprs, "max_num_agpr")
	registers("numbered_sgpr", u.own.sgprs, "max_num_sgpr")
	set("private_seg_size")
	p.count(int(u.own.stack))
	deeper := u.ofCallees("private_seg_size")
	if u.assumedStack > 0 {
		deeper = slices.Insert(deeper, 0, itoa(u.assumedStack))
	}
	if deeper != nil {
		p.putAll("+max(", strings.Join(deeper, ", "), ")")
	}
	p.put("\n")
	flag("uses_vcc", u.own.vcc, u.total.vcc)
	flag("uses_flat_scratch", u.own.flatScratch, u.total.flatScratch)
	flag("has_dyn_sized_stack", u.own.dynamicStack, u.total.dynamicStack)
	flag("has_recursion", u.own.recursion, u.total.recursion)
	flag("has_indirect_call", u.own.unknownCall, u.total.unknownCall)
}

// extraSGPRs counts vcc and the other special registers at the top of the scalar file.
func extraSGPRs(m *isa.Machine, a amounts) int {
	old := m.Gen < subtarget.GFX10
	switch {
	case m.Gen < subtarget.GFX8 && a.flatScratch:
		return 4
	case old && (a.flatScratch || m.Has(subtarget.ArchitectedFlatScratch)):
		return 6
	case old && m.Gen >= subtarget.GFX8 && m.Has(subtarget.XnackEnabled):
		return 4
	case a.vcc:
		return 2
	}
	return 0
}

// accumulatorStart is where the accumulators start if they share the vector file.
func accumulatorStart(a amounts) int { return (max(a.vgprs, 1) + 3) &^ 3 }

func totalVGPRs(m *isa.Machine, a amounts) int {
	if m.Has(subtarget.GFX90AInsts) && a.agprs > 0 {
		return (a.vgprs+3)&^3 + a.agprs
	}
	return max(a.vgprs, a.agprs)
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// summary writes the comments that follow a function.
func (p *printer) summary(u *usage) {
	a := u.total
	p.put("\t.section\t.AMDGPU.csdata,\"\",@progbits\n")
	if p.FI.Entry {
		p.put("; Kernel info:\n")
	} else {
		p.put("; Function info:\n")
	}
	p.line("; codeLenInByte = ", u.bytes)
	if a.unknownCall {
		p.line("; TotalNumSgprs: "+u.symbol("numbered_sgpr")+"+", extraSGPRs(p.M, a))
		p.putAll("; NumVgprs: ", u.symbol("num_vgpr"), "\n")
	} else {
		scalars, vectors := p.argumentRegisters()
		p.line("; TotalNumSgprs: ", max(a.sgprs+extraSGPRs(p.M, a), scalars))
		p.line("; NumVgprs: ", max(a.vgprs, vectors))
	}
	if p.M.Has(subtarget.MAIInsts) && !a.unknownCall {
		p.line("; NumAgprs: ", a.agprs)
		p.line("; TotalNumVgprs: ", totalVGPRs(p.M, a))
	}
	p.line("; ScratchSize: ", int(a.stack))
	p.line("; MemoryBound: ", bit(p.FI.MemoryBound))
	if !p.FI.Entry {
		return
	}
	p.line("; FloatMode: ", p.floatModeField())
	p.line("; IeeeMode: ", bit(p.FI.Mode.IEEE))
	p.put("; LDSByteSize: ")
	p.count(p.FI.LDSSize)
	p.put(" bytes/workgroup (compile time only)\n")
	if !a.unknownCall {
		g := p.programOf(a)
		_, waves := p.WavesPerEU()
		p.programSummary(&g, min(waves, p.Occupancy(g.sgprs, g.vgprs)))
	}
}
