package fn

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// Info is MIR's machineFunctionInfo, with the subtarget and the target's flags.
type Info struct {
	Subtarget *subtarget.Subtarget
	Switches  *Switches
	Program   *Program
	// wrapped is what Of gives.
	wrapped Func
	asks    requests

	Record

	// BasePointer keeps the stack pointer that the function was called with, if its frame is aligned beyond that.
	BasePointer mir.Reg
	// WholeWaveRegs are the vector registers that strict code writes in all lanes.
	WholeWaveRegs []mir.Reg
	// Lanes hold the spilled scalar registers.
	Lanes                      ScalarLanes
	SpilledSGPRs, SpilledVGPRs int

	ldsOffsets map[*ir.Global]int
	ldsPadding int // the part of LDSSize that only aligns dynamic local memory
}

// Record is the part of Info that MIR shows.
type Record struct {
	// Entry marks a kernel or a shader, which the hardware starts; Chain marks an amdgpu_cs_chain function.
	Entry, Chain bool
	Mode         Mode
	// Inputs say where the values that the hardware or the caller provides arrive.
	Inputs [NumInputs]Location

	ScratchRSrc, FrameOffset, StackPointer mir.Reg

	KernArgSize, KernArgAlign      int
	LDSSize, GDSSize, DynLDSAlign  int
	StackArgBytes                  int
	PSInputAddr, PSInputEnable     int
	HighAddressBits                uint32
	Occupancy, MemoryClusterDWords int
	ReturnsVoid                    bool
	HasInitWholeWave               bool
	// MemoryBound and WaveLimiter say that the function mostly waits for memory, and that more waves would only crowd
	// the cache.
	MemoryBound, WaveLimiter bool

	// SpareVGPR is the one that copies into accumulators pass through, once there has been such a copy.
	SpareVGPR mir.Reg

	VGPRForAGPRCopy, SGPRForExecCopy, LongBranchReg mir.Reg
	// fixedMode is set where the hardware has no bits for IEEE and DX10Clamp.
	fixedMode bool
}

// Mode is the floating-point mode. A denormal field is true unless denormals are flushed to zero.
type Mode struct {
	IEEE, DX10Clamp                             bool
	F32InputDenormals, F32OutputDenormals       bool
	F64F16InputDenormals, F64F16OutputDenormals bool
	// F32Dynamic and F64F16Dynamic say that the denormal mode is not known until the code runs.
	F32Dynamic, F64F16Dynamic bool
}

// FlushesF32 reports whether 32-bit denormals are flushed, both going in and coming out.
func (m Mode) FlushesF32() bool { return !m.F32InputDenormals && !m.F32OutputDenormals }

// FlushesF64F16 reports whether 64-bit and 16-bit denormals are flushed, both going in and coming out.
func (m Mode) FlushesF64F16() bool { return !m.F64F16InputDenormals && !m.F64F16OutputDenormals }

// InfoOf gives the record of an AMDGPU function.
func InfoOf(f *mir.Function) *Info { return f.Info.(*Info) }

// Reserves reports whether r is part of the registers that reach the stack, or that strict code has.
func (in *Info) Reserves(r mir.Reg) bool {
	if slices.ContainsFunc(in.WholeWaveRegs, func(whole mir.Reg) bool { return isa.Overlap(r, whole) }) {
		return true
	}
	return isa.Overlap(r, in.ScratchRSrc) || isa.Overlap(r, in.FrameOffset) || isa.Overlap(r, in.StackPointer) ||
		isa.Overlap(r, in.BasePointer)
}

// IsKernel reports whether functions of the convention are launched as compute kernels.
func IsKernel(cc ir.CallConv) bool { return cc == ir.CallAMDGPUKernel || cc == ir.CallSPIRKernel }

// IsChain reports whether the convention is one of the amdgpu_cs_chain pair.
func IsChain(cc ir.CallConv) bool {
	return cc == ir.CallAMDGPUCSChain || cc == ir.CallAMDGPUCSChainPreserve
}

// FirstChainVGPR is the first vector register that a function of a chain hands to the next.
const FirstChainVGPR = 8

// IsChainScratch reports whether r is one of the vector registers below those.
func IsChainScratch(r mir.Reg) bool { return isa.Overlap(r, isa.VGPR(0, FirstChainVGPR)) }

// ChainScratchRSrc is where the functions of a chain keep the stack's descriptor.
func ChainScratchRSrc() mir.Reg { return isa.SGPR(48, 4) }

// OwnsStack reports whether the function has no caller to return to, so that its frame starts the stack.
func (in *Info) OwnsStack() bool { return in.Entry || in.Chain }

// IsShader reports whether the convention is that of a graphics pipeline's stage, or chained from one.
func IsShader(cc ir.CallConv) bool {
	return cc >= ir.CallAMDGPUVS && cc <= ir.CallAMDGPUES && !IsKernel(cc) || IsChain(cc)
}

// NewInfo gives the record that a function starts with.
func NewInfo(source *ir.Function, st *subtarget.Subtarget, switches *Switches) *Info {
	cc := source.CallConv
	in := &Info{Subtarget: st, Switches: switches, Program: &Program{}, asks: requestsOf(source, st)}
	in.Record = Record{
		fixedMode: st.Gen >= subtarget.GFX12,
		Entry:     IsKernel(cc) || IsShader(cc) && !IsChain(cc), Chain: IsChain(cc), Mode: modeOf(source, st),
		ScratchRSrc: isa.PrivateRsrcReg, FrameOffset: isa.FPReg, StackPointer: isa.SPReg,
		KernArgAlign: 1, DynLDSAlign: 1, Occupancy: st.MaxWavesPerEU(), MemoryClusterDWords: 8, ReturnsVoid: true,
	}
	in.MemoryBound = source.Attrs.Value("amdgpu-memory-bound") == "true"
	in.WaveLimiter = source.Attrs.Value("amdgpu-wave-limiter") == "true"
	highBits := cmp.Or(source.Attrs.Value("amdgpu-32bit-address-high-bits"), "0")
	if bits, err := strconv.ParseUint(highBits, 0, 32); err == nil {
		in.HighAddressBits = uint32(bits)
	}
	if cc == ir.CallAMDGPUPS {
		in.PSInputAddr, _ = strconv.Atoi(source.Attrs.Value("InitialPSInputAddr"))
	}
	if st.Has(subtarget.MAIInsts) && !st.Has(subtarget.GFX90AInsts) {
		// Copies between accumulators pass through the last VGPR that a full work-group leaves to a wave.
		in.VGPRForAGPRCopy = isa.VGPR(63, 1)
	}
	switch {
	case in.Chain:
		in.StackPointer = isa.SGPR(32, 1)
		if !st.Has(subtarget.FlatScratchEnabled) {
			in.ScratchRSrc = ChainScratchRSrc()
			in.Inputs[PrivateSegmentBuffer] = InRegister(in.ScratchRSrc)
		}
	case !in.Entry:
		in.FrameOffset, in.StackPointer = isa.SGPR(33, 1), isa.SGPR(32, 1)
		if cc != ir.CallAMDGPUGfx {
			in.Inputs = CallableInputs()
		}
		if !st.Has(subtarget.FlatScratchEnabled) {
			in.ScratchRSrc = isa.SGPR(0, 4)
			in.Inputs[PrivateSegmentBuffer] = InRegister(in.ScratchRSrc)
		}
	}
	return in
}

// ForMIR resets what a MIR file states itself: there an absent field has the format's default, whatever the IR says.
func (in *Info) ForMIR() {
	mode := Mode{true, true, true, true, true, true, false, false}
	if in.Subtarget.Gen >= subtarget.GFX12 {
		mode.IEEE, mode.DX10Clamp = in.Mode.IEEE, in.Mode.DX10Clamp
	}
	in.Entry = false
	in.Mode = mode
	in.HighAddressBits = 0
	in.PSInputAddr = 0
	in.ScratchRSrc = isa.PrivateRsrcReg
	in.FrameOffset = isa.FPReg
	in.StackPointer = isa.SPReg
}

func modeOf(source *ir.Function, st *subtarget.Subtarget) Mode {
	m := Mode{IEEE: !IsShader(source.CallConv), DX10Clamp: true}
	if st.Gen < subtarget.GFX12 {
		if v := source.Attrs.Value("amdgpu-ieee"); v != "" {
			m.IEEE = v == "true"
		}
		m.DX10Clamp = source.Attrs.Value("amdgpu-dx10-clamp") != "false"
	}
	all := source.Attrs.Value("denormal-fp-math")
	m.F64F16OutputDenormals, m.F64F16InputDenormals, m.F64F16Dynamic = denormals(all)
	m.F32OutputDenormals, m.F32InputDenormals, m.F32Dynamic = denormals(
		cmp.Or(source.Attrs.Value("denormal-fp-math-f32"), all))
	return m
}

func denormals(attribute string) (output, input, dynamic bool) {
	out, in, _ := strings.Cut(attribute, ",")
	return out != "preserve-sign", cmp.Or(in, out) != "preserve-sign", strings.Contains(attribute, "dynamic")
}

// HasDynamicVGPRs reports whether the function allocates its vector registers as it runs.
func (f *Func) HasDynamicVGPRs() bool { return f.FI.asks.dynamicBlock != 0 }

// Loaded implements mir.Info. As in llc, an implicit vcc is as wide as a lane mask whatever the text says, and the
// inputs of vector instructions are never renamable.
func (*Info) Loaded(function *mir.Function) {
	f := Of(function)
	for mi := range f.Instrs() {
		f.NarrowVCC(mi)
		for i := 0; f.I(mi).Has(isa.VALU) && i < mi.Len(); i++ {
			if o := mi.Operand(i); o.IsUse() {
				o.Flags &^= mir.Renamable
			}
		}
	}
}
