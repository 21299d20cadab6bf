package subtarget

// The features that follow from the others and from the generation.
const (
	Wave32Capable = firstDerived + iota // the processor can run 32 lanes
	Addr64                              // buffer instructions take a 64-bit address
	FminFmaxLegacy
	FractBug
	UsableDSOffset
	UsableDivScaleCondition
	LDSRequiresM0Init
	ScalarCompareEq64
	ScalarMulHiInsts
	SMulHi
	ScalarPackInsts
	ScalarAddSub64
	ScalarSMulU64
	ScalarSubwordLoads
	SPackHL
	Med3x16 // there is a 16-bit median of three
	Min3Max3x16
	Mad64x32
	MadF16
	MadU64U32NoCarry
	MinMaxDenormModes // minimum and maximum obey the denormal mode
	DenormModeInst
	IEEEMode // the mode register has the IEEE and DX10 clamp bits
	Dwordx3LoadStores
	DS96And128
	UseDS128
	D16LoadStore
	D16PreservesUnusedBits
	D16Images
	XnackEnabled // a memory instruction may be replayed
	UnalignedBufferAccessEnabled
	UnalignedDSAccessEnabled
	UnalignedScratchAccessEnabled
	LDSMisalignedBugActive
	FlatScratchEnabled // the stack is reached by scratch instructions, not buffer ones
	FlatScratchSTMode
	FlatScratchSVSMode
	FlatScratchSVSSwizzleBug
	SignedScratchOffsets
	PrivateRangeChecked
	AlignedVGPRs  // vector register tuples start at an even register
	UseRealTrue16 // 16-bit values live in register halves
	UseFakeTrue16
	UseVGPRIndexMode
	MovB64
	PkMovB32
	PermLaneX16
	PermLane64
	DPPBroadcasts
	Swap
	CompressedExport
	ExportInsts
	LDSDirect
	VInterpEncoding
	GWSAutoReplay
	GWSSemaReleaseAll
	SplitBarriers
	ExtendedWaitCounts
	DelayALU
	Prefetch
	GetPCZeroExtension
	GetDoorbellID
	LDSFAddF32
	LDSFAddF64
	AtomicCSub
	DOTOpSelHazard
	MergedShaders
	FmaakFmamkF32

	numFeatures
)

func (st *Subtarget) derive() {
	gen := st.Gen
	has := st.Has
	put := st.features.put
	put(Wave32Capable, gen >= GFX10)
	put(Addr64, gen < GFX8)
	put(FminFmaxLegacy, gen < GFX8)
	put(FractBug, gen == GFX6)
	put(UsableDSOffset, gen >= GFX7)
	put(UsableDivScaleCondition, gen != GFX6)
	put(LDSRequiresM0Init, gen < GFX9)
	put(ScalarCompareEq64, gen >= GFX8)
	put(ScalarMulHiInsts, has(GFX9Insts))
	put(SMulHi, gen >= GFX9)
	put(ScalarPackInsts, has(GFX9Insts))
	put(ScalarAddSub64, gen >= GFX12)
	put(ScalarSMulU64, gen >= GFX12)
	put(ScalarSubwordLoads, gen >= GFX12)
	put(SPackHL, has(GFX11Insts))
	put(Med3x16, gen >= GFX9)
	put(Min3Max3x16, gen >= GFX9)
	put(Mad64x32, gen >= GFX7)
	put(MadF16, gen == GFX8 || gen == GFX9)
	put(MadU64U32NoCarry, has(GFX1250Insts))
	put(MinMaxDenormModes, gen >= GFX9)
	put(DenormModeInst, gen >= GFX10)
	put(IEEEMode, gen < GFX12)
	put(Dwordx3LoadStores, has(CIInsts))
	put(DS96And128, has(CIInsts))
	put(UseDS128, has(CIInsts) && has(EnableDS128))
	put(D16LoadStore, gen >= GFX9)
	put(D16PreservesUnusedBits, gen >= GFX9 && (st.SRAMECC == Unsupported || st.SRAMECC == Off))
	put(D16Images, gen >= GFX8)
	put(XnackEnabled, st.Xnack == Any || st.Xnack == On)
	put(UnalignedBufferAccessEnabled, has(UnalignedBufferAccess) && has(UnalignedAccessMode))
	put(UnalignedDSAccessEnabled, has(UnalignedDSAccess) && has(UnalignedAccessMode))
	put(UnalignedScratchAccessEnabled, has(UnalignedScratchAccess) && has(UnalignedAccessMode))
	put(LDSMisalignedBugActive, has(LDSMisalignedBug) && !has(CUMode))
	put(FlatScratchEnabled, has(ArchitectedFlatScratch) || has(EnableFlatScratch) && has(FlatScratchInsts))
	put(FlatScratchSTMode, has(FlatScratchInsts) && (has(GFX103Insts) || has(GFX940Insts)))
	put(FlatScratchSVSMode, has(GFX940Insts) || has(GFX11Insts))
	put(FlatScratchSVSSwizzleBug, gen == GFX11)
	put(SignedScratchOffsets, gen >= GFX12)
	put(PrivateRangeChecked, gen < GFX9)
	put(AlignedVGPRs, has(GFX90AInsts) || has(GFX1250Insts))
	put(UseRealTrue16, has(True16) && has(RealTrue16))
	put(UseFakeTrue16, has(True16) && !has(RealTrue16))
	put(UseVGPRIndexMode, !has(Movrel))
	put(MovB64, has(GFX940Insts))
	put(PkMovB32, has(GFX90AInsts))
	put(PermLaneX16, gen >= GFX10)
	put(PermLane64, gen >= GFX11)
	put(DPPBroadcasts, has(DPP) && gen < GFX10)
	put(Swap, has(GFX9Insts))
	put(CompressedExport, !has(GFX11Insts))
	put(ExportInsts, !has(GFX940Insts))
	put(LDSDirect, gen >= GFX11)
	put(VInterpEncoding, has(GFX11Insts))
	put(GWSAutoReplay, gen >= GFX9)
	put(GWSSemaReleaseAll, has(CIInsts))
	put(SplitBarriers, gen >= GFX12)
	put(ExtendedWaitCounts, gen >= GFX12)
	put(DelayALU, has(GFX11Insts))
	put(Prefetch, has(GFX12Insts))
	put(GetPCZeroExtension, has(GFX12Insts))
	put(GetDoorbellID, gen >= GFX9)
	put(LDSFAddF32, has(GFX8Insts))
	put(LDSFAddF64, has(GFX90AInsts))
	put(AtomicCSub, has(GFX10BEncoding))
	put(DOTOpSelHazard, has(GFX940Insts) || has(GFX11Insts))
	put(MergedShaders, gen >= GFX9)
	put(FmaakFmamkF32, gen >= GFX10 || has(GFX940Insts))
}
