package asm

import (
	"cmp"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
)

// program is what the hardware's registers say of an entry point, in the fields of LLVM's User Guide for AMDGPU
// Backend, "compute_pgm_rsrc1" and "compute_pgm_rsrc2".
type program struct {
	// The registers that a wave is given, and the same in blocks less one.
	sgprs, vgprs           int
	sgprBlocks, vgprBlocks int
	ldsBlocks              int
	scratchBlocks          int
	usesScratch            bool
	userSGPRs              int
	groupIDs               [3]bool
	lastWorkItemID         int
}

func blocks(n, granule int) int { return (n + granule - 1) / granule }

func (p *printer) programOf(a amounts) program {
	scalars, vectors := p.argumentRegisters()
	g := program{
		sgprs:          max(a.sgprs+extraSGPRs(p.M, a), scalars, p.LeastSGPRs()),
		vgprs:          max(totalVGPRs(p.M, a), vectors, p.LeastVGPRs()),
		usesScratch:    a.stack > 0 || a.growsStack(),
		userSGPRs:      p.userSGPRs(),
		lastWorkItemID: p.lastWorkItemID(),
	}
	if p.M.Has(subtarget.SGPRInitBug) {
		g.sgprs = p.M.AddressableSGPRs()
	}
	vgprGranule := 4
	ldsGranule := 512
	scratchGranule := 1024
	if p.M.WaveSize() == 32 || p.M.Has(subtarget.GFX90AInsts) {
		vgprGranule = 8
	}
	switch {
	case p.M.Gen == subtarget.GFX6:
		ldsGranule = 256
	case p.M.Has(subtarget.LDS160K):
		ldsGranule = 2048
	case p.M.Gen >= subtarget.GFX11:
		scratchGranule = 256
	}
	g.sgprBlocks, g.vgprBlocks = blocks(g.sgprs, 8)-1, blocks(g.vgprs, vgprGranule)-1
	g.ldsBlocks = blocks(p.FI.LDSSize, ldsGranule)
	g.scratchBlocks = blocks(int(a.stack)*p.M.WaveSize(), scratchGranule)
	for i := range g.groupIDs {
		g.groupIDs[i] = p.FI.Inputs[fn.WorkGroupIDX+fn.Input(i)].Present
	}
	// Ids that arrive in trap registers are no inputs, but have to be switched on all the same.
	if p.M.Has(subtarget.ArchitectedSGPRs) && fn.IsKernel(p.IR.CallConv) {
		g.groupIDs = [3]bool{
			true, !p.IR.Attrs.Has("amdgpu-no-workgroup-id-y"), !p.IR.Attrs.Has("amdgpu-no-workgroup-id-z"),
		}
	}
	return g
}

// argumentRegisters counts the registers that a shader is given for its arguments, read or not.
func (p *printer) argumentRegisters() (sgprs, vgprs int) {
	const pixelInputs = 16
	if !p.FI.Entry || fn.IsKernel(p.IR.CallConv) {
		return 0, 0
	}
	input := 0
	for _, param := range p.IR.Params {
		words := blocks(p.Module.Layout.Bits(param.Ty), 32)
		if param.Attrs.Has("inreg") {
			sgprs += words
			continue
		}
		if p.IR.CallConv != ir.CallAMDGPUPS || input >= pixelInputs || p.FI.PSInputAddr>>input&1 != 0 {
			vgprs += words
		}
		input++
	}
	return sgprs, vgprs
}

// userSGPRs counts the scalar registers that the driver fills. Those of the hardware follow them.
func (p *printer) userSGPRs() (n int) {
	if first := p.FI.Inputs[fn.WorkGroupIDX]; first.Present && fn.IsKernel(p.IR.CallConv) {
		if file, number := isa.Locate(first.Reg); file == isa.FileSGPR {
			return number
		}
	}
	if p.FI.Inputs[fn.ImplicitBufferPtr].Present {
		n = 2
	}
	for in := fn.PrivateSegmentBuffer; in <= fn.PrivateSegmentSize; in++ {
		if p.FI.Inputs[in].Present {
			n += isa.Bits(p.FI.Inputs[in].Reg) / 32
		}
	}
	return n
}

// A stage is a kind of entry point, with the numbers of its registers.
type stage struct {
	name string
	// resources is the first of two registers, counted in words.
	resources int
	// From GFX10, the bits of the first that order memory accesses, and spread a work-group over two compute units.
	memoryOrdered, spread int
	// wave32 is its bit in VGT_SHADER_STAGES_EN.
	wave32 int
}

var (
	computeStage = stage{name: "cs", resources: 0x2e12, memoryOrdered: 1 << 30, spread: 1 << 29}
	stages       = map[ir.CallConv]stage{
		ir.CallAMDGPUPS: {name: "ps", resources: 0x2c0a, memoryOrdered: 1 << 25},
		ir.CallAMDGPUVS: {name: "vs", resources: 0x2c4a, memoryOrdered: 1 << 27, wave32: 1 << 23},
		ir.CallAMDGPUGS: {name: "gs", resources: 0x2c8a, memoryOrdered: 1 << 25, spread: 1 << 27, wave32: 1 << 22},
		ir.CallAMDGPUES: {name: "es", resources: 0x2cca},
		ir.CallAMDGPUHS: {name: "hs", resources: 0x2d0a, memoryOrdered: 1 << 24, spread: 1 << 26, wave32: 1 << 21},
		ir.CallAMDGPULS: {name: "ls", resources: 0x2d4a},
	}
)

// Other registers, counted in words.
const (
	computeDispatchInitiator = 0x2e00
	computeScratchRing       = 0x2e18
	pixelInputsEnabled       = 0xa1b3
	pixelInputsAddressed     = 0xa1b4
	pixelInControl           = 0xa1b6
	graphicsScratchRing      = 0xa1ba
	shaderStagesEnabled      = 0xa2d5
)

func (p *printer) stage() stage {
	if p.IR.CallConv == ir.CallC {
		return computeStage
	}
	return cmp.Or(stages[p.IR.CallConv], computeStage)
}

func (g *program) registerBlocks() int { return g.vgprBlocks | g.sgprBlocks<<6 }

func (p *printer) floatModeField() int {
	single, others := p.floatMode()
	return single<<4 | others<<6
}

func (p *printer) spreadsGroups() bool {
	return p.M.Gen >= subtarget.GFX10 && !p.M.Has(subtarget.CUMode)
}

func (p *printer) firstResources(g *program) int {
	word := g.registerBlocks() | p.floatModeField()<<12
	if p.M.Gen < subtarget.GFX12 {
		word |= bit(p.FI.Mode.DX10Clamp)<<21 | bit(p.FI.Mode.IEEE)<<23
	}
	if p.M.Gen >= subtarget.GFX10 {
		word |= p.stage().memoryOrdered
	}
	if p.spreadsGroups() {
		word |= p.stage().spread
	}
	return word
}

func (g *program) computeResources() int {
	return bit(g.usesScratch) | g.userSGPRs<<1 | bit(g.groupIDs[0])<<7 | bit(g.groupIDs[1])<<8 | bit(g.groupIDs[2])<<9 |
		g.lastWorkItemID<<11 | g.ldsBlocks<<15
}

// pixelResources is the second register of a pixel shader, whose blocks of LDS are twice as large from GFX11.
func (p *printer) pixelResources(g *program) int {
	if p.M.Gen >= subtarget.GFX11 {
		return blocks(g.ldsBlocks, 2) << 8
	}
	return g.ldsBlocks << 8
}

// programSummary writes the comments on an entry point's registers.
func (p *printer) programSummary(g *program, occupancy int) {
	p.line("; SGPRBlocks: ", g.sgprBlocks)
	p.line("; VGPRBlocks: ", g.vgprBlocks)
	p.line("; NumSGPRsForWavesPerEU: ", g.sgprs)
	p.line("; NumVGPRsForWavesPerEU: ", g.vgprs)
	p.line("; Occupancy: ", occupancy)
	p.line("; WaveLimiterHint : ", bit(p.FI.WaveLimiter))
	p.line("; COMPUTE_PGM_RSRC2:SCRATCH_EN: ", bit(g.usesScratch))
	p.line("; COMPUTE_PGM_RSRC2:USER_SGPR: ", g.userSGPRs)
	p.line("; COMPUTE_PGM_RSRC2:TRAP_HANDLER: ", 0)
	p.line("; COMPUTE_PGM_RSRC2:TGID_X_EN: ", bit(g.groupIDs[0]))
	p.line("; COMPUTE_PGM_RSRC2:TGID_Y_EN: ", bit(g.groupIDs[1]))
	p.line("; COMPUTE_PGM_RSRC2:TGID_Z_EN: ", bit(g.groupIDs[2]))
	p.line("; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: ", g.lastWorkItemID)
}
