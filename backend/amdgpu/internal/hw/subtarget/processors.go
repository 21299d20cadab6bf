package subtarget

import (
	"cmp"
	"strconv"
	"strings"
)

// implied lists what comes with a feature. Taking a feature away also takes those that imply it.
var implied = [firstDerived][]Feature{
	AtomicBufferGlobalPkAddF16Insts:      {FlatGlobalInsts},
	AtomicBufferGlobalPkAddF16NoRtnInsts: {FlatGlobalInsts},
	AtomicFaddNoRtnInsts:                 {FlatGlobalInsts},
	AtomicFaddRtnInsts:                   {FlatGlobalInsts},
	AtomicGlobalPkAddBF16Inst:            {FlatGlobalInsts},
	CvtFP8VOP1Bug:                        {FP8ConversionInsts},
	baseGFX10: {
		A16, AddNoCarryInsts, ApertureRegs, AtomicFminFmaxFlatF32, AtomicFminFmaxFlatF64, AtomicFminFmaxGlobalF32,
		AtomicFminFmaxGlobalF64, CIInsts, DPP, DPP8, DefaultComponentZero, ExtendedImageInsts, FMAMixInsts, FP64,
		FastDenormalF32, FastFMAF, FlatAddressSpace, FlatGlobalInsts, FlatInstOffsets, FlatScratchInsts, G16, GDS,
		GFX10Insts, GFX8Insts, GFX9Insts, GWS, ImageInsts, Insts16Bit, IntClampInsts, Inv2piInlineImm, LDS64K,
		MIMGR128, MaxHardClauseLength63, Movrel, NoDataDepHazard, NoSdstCmpx, PkFmacF16Inst, SDWA, SDWAOmod,
		SDWAScalar, SDWASdst, SMemrealtime, SMemtimeInst, UnalignedBufferAccess, UnalignedDSAccess,
		UnalignedScratchAccess, VMEMToLDSLoadInsts, VMEMWriteVGPRInOrder, VOP3Literal, VOP3P, Vscnt,
	},
	baseGFX11: {
		A16, AddNoCarryInsts, ApertureRegs, AtomicFminFmaxFlatF32, AtomicFminFmaxGlobalF32, CIInsts, DPP, DPP8,
		DefaultComponentZero, ExtendedImageInsts, FMAMixInsts, FP64, FastDenormalF32, FastFMAF, FlatAddressSpace,
		FlatGlobalInsts, FlatInstOffsets, FlatScratchInsts, G16, GDS, GFX103Insts, GFX10AEncoding, GFX10BEncoding,
		GFX10Insts, GFX11Insts, GFX8Insts, GFX9Insts, GWS, Insts16Bit, IntClampInsts, Inv2piInlineImm, LDS64K,
		MIMGR128, MaxHardClauseLength32, Movrel, NoDataDepHazard, NoSdstCmpx, PkFmacF16Inst, True16,
		UnalignedBufferAccess, UnalignedDSAccess, UnalignedScratchAccess, VMEMWriteVGPRInOrder, VOP3Literal, VOP3P,
		VOPD, Vscnt,
	},
	baseGFX12: {
		A16, AddNoCarryInsts, AgentScopeFineGrainedRemoteMemoryAtomics, ApertureRegs, AtomicFminFmaxFlatF32,
		AtomicFminFmaxGlobalF32, CIInsts, DPP, DPP8, DefaultComponentBroadcast, FMAMixInsts, FP64, FastDenormalF32,
		FastFMAF, FlatAddressSpace, FlatGlobalInsts, FlatInstOffsets, FlatScratchInsts, G16, GFX103Insts,
		GFX10AEncoding, GFX10BEncoding, GFX10Insts, GFX11Insts, GFX12Insts, GFX8Insts, GFX9Insts,
		IEEEMinimumMaximumInsts, Insts16Bit, IntClampInsts, Inv2piInlineImm, LDS64K, MIMGR128, MaxHardClauseLength32,
		Minimum3Maximum3F16, Minimum3Maximum3F32, Movrel, NoDataDepHazard, NoSdstCmpx, PkFmacF16Inst, True16,
		UnalignedBufferAccess, UnalignedDSAccess, UnalignedScratchAccess, VOP3Literal, VOP3P, VOPD, Vscnt,
	},
	baseGFX9: {
		A16, AddNoCarryInsts, ApertureRegs, CIInsts, DPP, DefaultComponentZero, FP64, FastDenormalF32, FastFMAF,
		FlatAddressSpace, FlatGlobalInsts, FlatInstOffsets, FlatScratchInsts, GCN3Encoding, GFX7GFX8GFX9Insts,
		GFX8Insts, GFX9Insts, GWS, Insts16Bit, IntClampInsts, Inv2piInlineImm, NegativeScratchOffsetBug, R128A16,
		SDWA, SDWAOmod, SDWAScalar, SDWASdst, SMemrealtime, SMemtimeInst, ScalarAtomics, ScalarFlatScratchInsts,
		ScalarStores, UnalignedBufferAccess, UnalignedDSAccess, UnalignedScratchAccess, VGPRIndexMode,
		VMEMToLDSLoadInsts, VMEMWriteVGPRInOrder, VOP3P, Wave64, XNACKSupport,
	},
	GFX950Insts: {
		AshrPkInsts, BF8CvtScaleInsts, CvtPkF16F32Inst, F16bf16ToFp6bf6CvtScaleInsts, F32ToF16bf16CvtSRInsts,
		FP4CvtScaleInsts, FP8CvtScaleInsts, Fp6bf6CvtScaleInsts, Minimum3Maximum3F32, Minimum3Maximum3Pkf16,
		Permlane16Swap, Permlane32Swap,
	},
	baseSeaIslands: {
		AtomicFminFmaxFlatF32, AtomicFminFmaxFlatF64, AtomicFminFmaxGlobalF32, AtomicFminFmaxGlobalF64, CIInsts,
		DSSrc2Insts, DefaultComponentZero, ExtendedImageInsts, FP64, FlatAddressSpace, GDS, GFX7GFX8GFX9Insts, GWS,
		ImageInsts, LDS64K, MIMGR128, MadMacF32Insts, Movrel, SMemtimeInst, TrigReducedRange, UnalignedBufferAccess,
		VMEMWriteVGPRInOrder, Wave64,
	},
	baseSouthernIslands: {
		AtomicFminFmaxGlobalF32, AtomicFminFmaxGlobalF64, DSSrc2Insts, DefaultComponentZero, ExtendedImageInsts, FP64,
		GDS, GWS, ImageInsts, LDS32K, LDSBankCount32, MIMGR128, MadMacF32Insts, Movrel, SMemtimeInst,
		TrigReducedRange, VMEMWriteVGPRInOrder, Wave64,
	},
	baseVolcanicIslands: {
		CIInsts, DPP, DSSrc2Insts, DefaultComponentZero, ExtendedImageInsts, FP64, FastDenormalF32, FlatAddressSpace,
		GCN3Encoding, GDS, GFX7GFX8GFX9Insts, GFX8Insts, GWS, ImageInsts, Insts16Bit, IntClampInsts, Inv2piInlineImm,
		LDS64K, MIMGR128, MadMacF32Insts, Movrel, SDWA, SDWAMAV, SDWAOutModsVOPC, SMemrealtime, SMemtimeInst,
		ScalarStores, TrigReducedRange, UnalignedBufferAccess, VGPRIndexMode, VMEMWriteVGPRInOrder, Wave64,
	},
}

// A processor is an earlier row, if like names one, with some features more and some fewer.
type processor struct {
	names, like   string
	with, without []Feature
}

var processors = []processor{
	{names: "gfx600 tahiti", with: []Feature{FastFMAF, HalfRate64Ops, baseSouthernIslands}},
	{names: "gfx601 gfx602 hainan oland pitcairn verde", with: []Feature{baseSouthernIslands}},
	{names: "gfx700 gfx704 bonaire kaveri", with: []Feature{LDSBankCount32, baseSeaIslands}},
	{names: "gfx701 hawaii", like: "gfx700", with: []Feature{FastFMAF, HalfRate64Ops}},
	{names: "gfx702", with: []Feature{FastFMAF, LDSBankCount16, baseSeaIslands}},
	{names: "gfx703 gfx705 kabini mullins", with: []Feature{LDSBankCount16, baseSeaIslands}},
	{names: "gfx801 carrizo", with: []Feature{
		FastFMAF, HalfRate64Ops, LDSBankCount32, UnpackedD16VMEM, XNACKSupport, baseVolcanicIslands,
	}},
	{
		names: "gfx802 gfx805 iceland tonga tongapro",
		with:  []Feature{LDSBankCount32, SGPRInitBug, UnpackedD16VMEM, baseVolcanicIslands},
	},
	{names: "gfx803 fiji polaris10 polaris11", like: "gfx802", without: []Feature{SGPRInitBug}},
	{
		names: "gfx810 stoney", with: []Feature{
			ImageGather4D16Bug, ImageStoreD16Bug, LDSBankCount16, XNACKSupport, baseVolcanicIslands,
		},
	},
	{names: "gfx900 gfx902 gfx909 gfx90c", with: []Feature{
		DSSrc2Insts, ExtendedImageInsts, GDS, ImageGather4D16Bug, ImageInsts, LDS64K, LDSBankCount32, MadMacF32Insts,
		MadMixInsts, baseGFX9,
	}},
	{names: "gfx904", like: "gfx900", with: []Feature{FMAMixInsts}, without: []Feature{MadMixInsts}},
	{
		names: "gfx906", like: "gfx904",
		with: []Feature{DLInsts, Dot10Insts, Dot1Insts, Dot2Insts, Dot7Insts, HalfRate64Ops, SRAMECCSupport},
	},
	{names: "gfx908", like: "gfx906", with: []Feature{
		AtomicBufferGlobalPkAddF16NoRtnInsts, AtomicFaddNoRtnInsts, Dot3Insts, Dot4Insts, Dot5Insts, Dot6Insts,
		MAIInsts, MFMAInlineLiteralBug, PkFmacF16Inst,
	}},
	{names: "gfx90a", like: "gfx908", with: []Feature{
		AtomicBufferGlobalPkAddF16Insts, AtomicFaddRtnInsts, AtomicFminFmaxFlatF64, AtomicFminFmaxGlobalF64,
		BackOffBarrier, DPP64bit, FlatBufferGlobalFaddF64Inst, FmacF64Inst, FullRate64Ops, GFX90AInsts,
		KernargPreload, PackedFp32Ops, PackedTID,
	}, without: []Feature{
		AtomicBufferGlobalPkAddF16NoRtnInsts, DSSrc2Insts, ExtendedImageInsts, GDS, HalfRate64Ops, ImageGather4D16Bug,
		MFMAInlineLiteralBug,
	}},
	{names: "gfx942", like: "gfx90a", with: []Feature{
		AgentScopeFineGrainedRemoteMemoryAtomics, ArchitectedFlatScratch, AtomicDSPkAdd16Insts,
		AtomicFlatPkAdd16Insts, AtomicGlobalPkAddBF16Inst, CvtFP8VOP1Bug, FP8ConversionInsts, FP8Insts,
		FlatAtomicFaddF32Inst, GFX940Insts, LshlAddU64Inst, MemoryAtomicFaddF32DenormalSupport, XF32Insts,
	}, without: []Feature{ImageInsts, MadMacF32Insts}},
	{names: "gfx950", like: "gfx942", with: []Feature{
		AshrPkInsts, AtomicBufferPkAddBF16Inst, BF16CvtInsts, BF8CvtScaleInsts, Bitop3Insts, CvtPkF16F32Inst,
		Dot12Insts, Dot13Insts, F16bf16ToFp6bf6CvtScaleInsts, F32ToF16bf16CvtSRInsts, FP4CvtScaleInsts,
		FP8CvtScaleInsts, Fp6bf6CvtScaleInsts, GFX950Insts, LDS160K, Minimum3Maximum3F32, Minimum3Maximum3Pkf16,
		PRNGInst, Permlane16Swap, Permlane32Swap,
	}, without: []Feature{CvtFP8VOP1Bug, LDS64K, XF32Insts}},
	{names: "gfx1010", with: []Feature{
		BackOffBarrier, DLInsts, DSSrc2Insts, FlatSegmentOffsetBug, GetWaveIDInst, InstFwdPrefetchBug, LDSBankCount32,
		LDSBranchVMEMWARHazard, LDSMisalignedBug, MadMacF32Insts, NSAClauseBug, NSAEncoding, NSAToVMEMBug,
		NegativeUnalignedScratchOffsetBug, Offset3fBug, SMEMToVectorWriteHazard, ScalarAtomics,
		ScalarFlatScratchInsts, ScalarStores, VMEMToScalarWriteHazard, VcmpxExecWARHazard, VcmpxPermlaneHazard,
		XNACKSupport, baseGFX10,
	}},
	{
		names: "gfx1011 gfx1012", like: "gfx1010",
		with: []Feature{Dot10Insts, Dot1Insts, Dot2Insts, Dot5Insts, Dot6Insts, Dot7Insts},
	},
	{names: "gfx1013", like: "gfx1010", with: []Feature{GFX10AEncoding}},
	{names: "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036", with: []Feature{
		BackOffBarrier, DLInsts, Dot10Insts, Dot1Insts, Dot2Insts, Dot5Insts, Dot6Insts, Dot7Insts, GFX103Insts,
		GFX10AEncoding, GFX10BEncoding, LDSBankCount32, NSAEncoding, ShaderCyclesRegister, baseGFX10,
	}},
	{names: "gfx1100", with: []Feature{
		ArchitectedFlatScratch, AtomicFaddNoRtnInsts, AtomicFaddRtnInsts, DLInsts, Dot10Insts, Dot12Insts, Dot5Insts,
		Dot7Insts, Dot8Insts, Dot9Insts, ExtraVGPRs, FlatAtomicFaddF32Inst, ImageInsts, LDSBankCount32,
		MSAALoadDstSelBug, MadIntraFwdBug, MemoryAtomicFaddF32DenormalSupport, NSAEncoding, PackedTID,
		PartialNSAEncoding, PrivEnabledTrap2NopBug, RealTrue16, ShaderCyclesRegister, UserSGPRInit16Bug,
		VALUTransUseHazard, VcmpxPermlaneHazard, baseGFX11,
	}},
	{names: "gfx1101", like: "gfx1100", without: []Feature{UserSGPRInit16Bug}},
	{names: "gfx1102", like: "gfx1100", without: []Feature{ExtraVGPRs}},
	{names: "gfx1103", like: "gfx1101", without: []Feature{ExtraVGPRs}},
	{
		names: "gfx1150 gfx1152", like: "gfx1103",
		with:    []Feature{DPPSrc1SGPR, PointSampleAccel, RequiredExportPriority, SALUFloat},
		without: []Feature{MSAALoadDstSelBug, MadIntraFwdBug, PrivEnabledTrap2NopBug, RealTrue16, VALUTransUseHazard},
	},
	{names: "gfx1151", like: "gfx1150", with: []Feature{ExtraVGPRs}},
	{names: "gfx1153", like: "gfx1150", without: []Feature{PointSampleAccel}},
	{names: "gfx1200 gfx1201", with: []Feature{
		ArchitectedFlatScratch, ArchitectedSGPRs, AtomicBufferGlobalPkAddF16Insts, AtomicBufferPkAddBF16Inst,
		AtomicDSPkAdd16Insts, AtomicFaddNoRtnInsts, AtomicFaddRtnInsts, AtomicFlatPkAdd16Insts,
		AtomicGlobalPkAddBF16Inst, BVHDualBVH8Insts, DLInsts, DPPSrc1SGPR, Dot10Insts, Dot11Insts, Dot12Insts,
		Dot7Insts, Dot8Insts, Dot9Insts, ExtendedImageInsts, ExtraVGPRs, FP8ConversionInsts, FlatAtomicFaddF32Inst,
		ImageInsts, LDSBankCount32, MemoryAtomicFaddF32DenormalSupport, NSAEncoding, PackedTID, PartialNSAEncoding,
		PseudoScalarTrans, RestrictedSoffset, SALUFloat, ScalarDwordx3Loads, ShaderCyclesHiLoRegisters,
		VcmpxPermlaneHazard, baseGFX12,
	}},
	{names: "generic", with: []Feature{Wave64}},
	{names: "generic-hsa", with: []Feature{FlatAddressSpace, Wave64}},
	{names: "gfx10-1-generic", like: "gfx1010", with: []Feature{RequiresCOV6}},
	{names: "gfx10-3-generic", like: "gfx1030", with: []Feature{RequiresCOV6}},
	{
		names: "gfx11-generic", like: "gfx1102", with: []Feature{RequiredExportPriority, RequiresCOV6},
		without: []Feature{RealTrue16},
	},
	{names: "gfx12-generic", like: "gfx1200", with: []Feature{RequiresCOV6}},
	{
		names: "gfx9-4-generic", like: "gfx942", with: []Feature{RequiresCOV6},
		without: []Feature{CvtFP8VOP1Bug, FP8ConversionInsts, FP8Insts, XF32Insts},
	},
	{names: "gfx9-generic", like: "gfx900", with: []Feature{RequiresCOV6}, without: []Feature{MadMixInsts}},
}

// aliases gives the numbers of the processors that have names too.
var aliases = map[string]string{
	"generic": "gfx600", "generic-hsa": "gfx700",
	"tahiti": "gfx600", "pitcairn": "gfx601", "verde": "gfx601", "oland": "gfx602", "hainan": "gfx602",
	"kaveri": "gfx700", "hawaii": "gfx701", "kabini": "gfx703", "mullins": "gfx703", "bonaire": "gfx704",
	"carrizo": "gfx801", "iceland": "gfx802", "tonga": "gfx802", "tongapro": "gfx805",
	"fiji": "gfx803", "polaris10": "gfx803", "polaris11": "gfx803", "stoney": "gfx810",
}

// Name is the processor's number, as in a target ID.
func (st *Subtarget) Name() string { return cmp.Or(aliases[st.CPU], st.CPU) }

// Version takes that number apart: its last two digits are hexadecimal. A generic processor has its generation only.
func (st *Subtarget) Version() (major, minor, stepping int) {
	number, _ := strconv.ParseUint(strings.TrimPrefix(st.Name(), "gfx"), 16, 16)
	return int(st.Gen), int(number >> 4 & 15), int(number & 15)
}
