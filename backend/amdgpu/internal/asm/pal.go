package asm

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
)

// pipeline collects PAL's metadata. Functions of one stage share its entry, and their registers' bits add up.
type pipeline struct {
	stages, functions map[string]palEntry
	registers         map[int]int
}

// A palEntry maps keys to values that are already text.
type palEntry map[string]string

// palNumber spells a number as PAL's metadata does.
func palNumber(n int) string {
	if n == 0 {
		return "0"
	}
	return hex(uint64(n))
}

func (l *pipeline) add(p *printer, a amounts) {
	if l.registers == nil {
		*l = pipeline{map[string]palEntry{}, map[string]palEntry{}, map[int]int{}}
	}
	g, s := p.programOf(a), p.stage()
	entry := palEntry{".sgpr_count": palNumber(g.sgprs), ".vgpr_count": palNumber(g.vgprs)}
	if !p.FI.Entry {
		entry[".backend_stack_size"] = palNumber(int(p.Frame.StackSize))
		entry[".stack_frame_size_in_bytes"] = palNumber(int(p.Frame.StackSize))
		entry[".lds_size"] = palNumber(p.FI.LDSSize)
		l.functions[p.Name] = entry
		l.registers[s.resources] |= p.firstResources(&g)

		return
	}
	entry[".entry_point"] = "_amdgpu_" + s.name + "_main"
	entry[".entry_point_symbol"] = p.Name
	entry[".scratch_memory_size"] = palNumber((int(a.stack) + 15) &^ 15)
	if p.M.Has(subtarget.MAIInsts) {
		entry[".agpr_count"] = palNumber(a.agprs)
	}
	l.stages["."+s.name] = entry
	l.registers[s.resources] |= p.firstResources(&g)
	l.registers[s.resources+1] |= bit(g.scratchBlocks > 0)
	wave32Register, wave32 := shaderStagesEnabled, s.wave32
	switch {
	case s == computeStage:
		l.registers[s.resources+1] |= g.computeResources()
		wave32Register, wave32 = computeDispatchInitiator, 1<<15
	case p.IR.CallConv == ir.CallAMDGPUPS:
		l.registers[s.resources+1] |= p.pixelResources(&g)
		l.registers[pixelInputsEnabled] |= p.FI.PSInputEnable
		l.registers[pixelInputsAddressed] |= p.FI.PSInputAddr
		wave32Register, wave32 = pixelInControl, 1<<15
	}
	if p.M.WaveSize() == 32 && wave32 != 0 {
		l.registers[wave32Register] |= wave32
	}
}

var palRegisterNames = sync.OnceValue(func() map[int]string {
	names := map[int]string{
		computeStage.resources: "COMPUTE_PGM_RSRC1", computeStage.resources + 1: "COMPUTE_PGM_RSRC2",
		computeDispatchInitiator: "COMPUTE_DISPATCH_INITIATOR", shaderStagesEnabled: "VGT_SHADER_STAGES_EN",
		pixelInputsEnabled: "SPI_PS_INPUT_ENA", pixelInputsAddressed: "SPI_PS_INPUT_ADDR",
		pixelInControl: "SPI_PS_IN_CONTROL",
	}
	for _, s := range stages {
		names[s.resources] = "SPI_SHADER_PGM_RSRC1_" + strings.ToUpper(s.name)
		names[s.resources+1] = "SPI_SHADER_PGM_RSRC2_" + strings.ToUpper(s.name)
	}
	return names
})

func (l *pipeline) write(p *printer) {
	if l.registers == nil {
		return
	}
	p.put("\t.amdgpu_pal_metadata\n---\namdpal.pipelines:\n")
	lead := "  - "
	section := func(name string) {
		p.putAll(lead, name, ":\n")
		lead = "    "
	}
	entries := func(name string, entries map[string]palEntry) {
		if len(entries) > 0 {
			section(name)
		}
		for _, owner := range slices.Sorted(maps.Keys(entries)) {
			p.putAll("      ", owner, ":\n")
			for _, key := range slices.Sorted(maps.Keys(entries[owner])) {
				p.putAll("        ", key, ":", strings.Repeat(" ", max(16-len(key), 1)), entries[owner][key], "\n")
			}
		}
	}
	entries(".hardware_stages", l.stages)
	section(".registers")
	for _, register := range slices.Sorted(maps.Keys(l.registers)) {
		p.putAll("      '", palNumber(register), " (", palRegisterNames()[register], ")': ",
			palNumber(l.registers[register]), "\n")
	}
	entries(".shader_functions", l.functions)
	p.put("...\n\t.end_amdgpu_pal_metadata\n")
}
