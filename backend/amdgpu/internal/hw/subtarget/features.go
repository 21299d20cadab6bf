package subtarget

// Feature is one thing that a subtarget has or lacks. Those up to firstDerived can be named in -mattr.
type Feature uint16

// The features that -mattr names; featureNames has their spellings.
const (
	// Always is had by every subtarget, so that the zero Feature in a table means "no condition".
	Always Feature = iota
	Insts16Bit
	Literals64Bit
	DumpCodeLegacy
	A16
	AddNoCarryInsts
	LDS160K
	LDS32K
	LDS64K
	AgentScopeFineGrainedRemoteMemoryAtomics
	ExtraVGPRs
	ApertureRegs
	ArchitectedFlatScratch
	ArchitectedSGPRs
	AshrPkInsts
	AtomicBufferGlobalPkAddF16Insts
	AtomicBufferGlobalPkAddF16NoRtnInsts
	AtomicBufferPkAddBF16Inst
	AtomicCsubNoRtnInsts
	AtomicDSPkAdd16Insts
	AtomicFaddNoRtnInsts
	AtomicFaddRtnInsts
	AtomicFlatPkAdd16Insts
	AtomicFminFmaxFlatF32
	AtomicFminFmaxFlatF64
	AtomicFminFmaxGlobalF32
	AtomicFminFmaxGlobalF64
	AtomicGlobalPkAddBF16Inst
	AutoWaitcntBeforeBarrier
	BackOffBarrier
	BF16CvtInsts
	BF16TransInsts
	BF8CvtScaleInsts
	Bitop3Insts
	BlockVGPRCSR
	BVHDualBVH8Insts
	CIInsts
	CUMode
	CvtFP8VOP1Bug
	CvtPkF16F32Inst
	DefaultComponentBroadcast
	DefaultComponentZero
	DLInsts
	Dot1Insts
	Dot10Insts
	Dot11Insts
	Dot12Insts
	Dot13Insts
	Dot2Insts
	Dot3Insts
	Dot4Insts
	Dot5Insts
	Dot6Insts
	Dot7Insts
	Dot8Insts
	Dot9Insts
	DPP
	DPP64bit
	DPPSrc1SGPR
	DPP8
	DSSrc2Insts
	DumpCode
	DynamicVGPR
	DynamicVGPRBlockSize32
	EnableDS128
	EnableFlatScratch
	EnablePRTStrictNull
	ExtendedImageInsts
	F16bf16ToFp6bf6CvtScaleInsts
	F32ToF16bf16CvtSRInsts
	FastDenormalF32
	FastFMAF
	FlatAddressSpace
	FlatAtomicFaddF32Inst
	FlatBufferGlobalFaddF64Inst
	FlatForGlobal
	FlatGlobalInsts
	FlatInstOffsets
	FlatScratchInsts
	FlatSegmentOffsetBug
	FMAMixInsts
	FmacF64Inst
	FMA
	FP4CvtScaleInsts
	FP64
	Fp6bf6CvtScaleInsts
	FP8ConversionInsts
	FP8CvtScaleInsts
	FP8Insts
	FP8E5M3Insts
	FullRate64Ops
	G16
	GCN3Encoding
	GDS
	GetWaveIDInst
	baseGFX10
	GFX103Insts
	GFX10Insts
	GFX10AEncoding
	GFX10BEncoding
	baseGFX11
	GFX11Insts
	baseGFX12
	GFX12Insts
	GFX1250Insts
	GFX7GFX8GFX9Insts
	GFX8Insts
	baseGFX9
	GFX9Insts
	GFX90AInsts
	GFX940Insts
	GFX950Insts
	GWS
	HalfRate64Ops
	IEEEMinimumMaximumInsts
	ImageGather4D16Bug
	ImageInsts
	ImageStoreD16Bug
	InstFwdPrefetchBug
	IntClampInsts
	Inv2piInlineImm
	KernargPreload
	LDSBarrierArriveAtomic
	LDSBranchVMEMWARHazard
	LDSMisalignedBug
	LDSBankCount16
	LDSBankCount32
	LoadStoreOpt
	LshlAddU64Inst
	MadIntraFwdBug
	MadMacF32Insts
	MadMixInsts
	MAIInsts
	MaxHardClauseLength32
	MaxHardClauseLength63
	MaxPrivateElementSize16
	MaxPrivateElementSize4
	MaxPrivateElementSize8
	MemoryAtomicFaddF32DenormalSupport
	MFMAInlineLiteralBug
	MIMGR128
	Minimum3Maximum3F16
	Minimum3Maximum3F32
	Minimum3Maximum3Pkf16
	Movrel
	MSAALoadDstSelBug
	NegativeScratchOffsetBug
	NegativeUnalignedScratchOffsetBug
	NoDataDepHazard
	NoSdstCmpx
	NSAClauseBug
	NSAEncoding
	NSAToVMEMBug
	Offset3fBug
	PackedFp32Ops
	PackedTID
	PartialNSAEncoding
	Permlane16Swap
	Permlane32Swap
	PkFmacF16Inst
	PointSampleAccel
	PreciseMemory
	PrivEnabledTrap2NopBug
	PRNGInst
	PromoteAlloca
	PseudoScalarTrans
	R128A16
	RealTrue16
	RelaxedBufferOOBMode
	RequiredExportPriority
	RequiresCOV6
	RestrictedSoffset
	SMemrealtime
	SMemtimeInst
	SafeSMEMPrefetch
	SALUFloat
	ScalarAtomics
	ScalarDwordx3Loads
	ScalarFlatScratchInsts
	ScalarStores
	SDWA
	SDWAMAV
	SDWAOmod
	SDWAOutModsVOPC
	SDWAScalar
	SDWASdst
	baseSeaIslands
	SetprioIncWgInst
	SGPRInitBug
	ShaderCyclesHiLoRegisters
	ShaderCyclesRegister
	SIScheduler
	SMEMToVectorWriteHazard
	baseSouthernIslands
	SRAMECC
	SRAMECCSupport
	TgSplit
	TransposeLoadF4f6Insts
	TrapHandler
	TrigReducedRange
	True16
	UnalignedAccessMode
	UnalignedBufferAccess
	UnalignedDSAccess
	UnalignedScratchAccess
	UnpackedD16VMEM
	UnsafeDSOffsetFolding
	UserSGPRInit16Bug
	VALUTransUseHazard
	VcmpxExecWARHazard
	VcmpxPermlaneHazard
	VGPRIndexMode
	VMEMToLDSLoadInsts
	VMEMToScalarWriteHazard
	VMEMWriteVGPRInOrder
	baseVolcanicIslands
	VOP3Literal
	VOP3P
	VOPD
	Vscnt
	WaitXcnt
	Wave16
	Wave32
	Wave64
	XF32Insts
	XNACK
	XNACKSupport

	firstDerived
)

var featureNames = [firstDerived]string{
	Insts16Bit:                               "16-bit-insts",
	Literals64Bit:                            "64-bit-literals",
	DumpCodeLegacy:                           "DumpCode",
	A16:                                      "a16",
	AddNoCarryInsts:                          "add-no-carry-insts",
	LDS160K:                                  "addressablelocalmemorysize163840",
	LDS32K:                                   "addressablelocalmemorysize32768",
	LDS64K:                                   "addressablelocalmemorysize65536",
	AgentScopeFineGrainedRemoteMemoryAtomics: "agent-scope-fine-grained-remote-memory-atomics",
	ExtraVGPRs:                               "allocate1_5xvgprs",
	ApertureRegs:                             "aperture-regs",
	ArchitectedFlatScratch:                   "architected-flat-scratch",
	ArchitectedSGPRs:                         "architected-sgprs",
	AshrPkInsts:                              "ashr-pk-insts",
	AtomicBufferGlobalPkAddF16Insts:          "atomic-buffer-global-pk-add-f16-insts",
	AtomicBufferGlobalPkAddF16NoRtnInsts:     "atomic-buffer-global-pk-add-f16-no-rtn-insts",
	AtomicBufferPkAddBF16Inst:                "atomic-buffer-pk-add-bf16-inst",
	AtomicCsubNoRtnInsts:                     "atomic-csub-no-rtn-insts",
	AtomicDSPkAdd16Insts:                     "atomic-ds-pk-add-16-insts",
	AtomicFaddNoRtnInsts:                     "atomic-fadd-no-rtn-insts",
	AtomicFaddRtnInsts:                       "atomic-fadd-rtn-insts",
	AtomicFlatPkAdd16Insts:                   "atomic-flat-pk-add-16-insts",
	AtomicFminFmaxFlatF32:                    "atomic-fmin-fmax-flat-f32",
	AtomicFminFmaxFlatF64:                    "atomic-fmin-fmax-flat-f64",
	AtomicFminFmaxGlobalF32:                  "atomic-fmin-fmax-global-f32",
	AtomicFminFmaxGlobalF64:                  "atomic-fmin-fmax-global-f64",
	AtomicGlobalPkAddBF16Inst:                "atomic-global-pk-add-bf16-inst",
	AutoWaitcntBeforeBarrier:                 "auto-waitcnt-before-barrier",
	BackOffBarrier:                           "back-off-barrier",
	BF16CvtInsts:                             "bf16-cvt-insts",
	BF16TransInsts:                           "bf16-trans-insts",
	BF8CvtScaleInsts:                         "bf8-cvt-scale-insts",
	Bitop3Insts:                              "bitop3-insts",
	BlockVGPRCSR:                             "block-vgpr-csr",
	BVHDualBVH8Insts:                         "bvh-dual-bvh-8-insts",
	CIInsts:                                  "ci-insts",
	CUMode:                                   "cumode",
	CvtFP8VOP1Bug:                            "cvt-fp8-vop1-bug",
	CvtPkF16F32Inst:                          "cvt-pk-f16-f32-inst",
	DefaultComponentBroadcast:                "default-component-broadcast",
	DefaultComponentZero:                     "default-component-zero",
	DLInsts:                                  "dl-insts",
	Dot1Insts:                                "dot1-insts",
	Dot10Insts:                               "dot10-insts",
	Dot11Insts:                               "dot11-insts",
	Dot12Insts:                               "dot12-insts",
	Dot13Insts:                               "dot13-insts",
	Dot2Insts:                                "dot2-insts",
	Dot3Insts:                                "dot3-insts",
	Dot4Insts:                                "dot4-insts",
	Dot5Insts:                                "dot5-insts",
	Dot6Insts:                                "dot6-insts",
	Dot7Insts:                                "dot7-insts",
	Dot8Insts:                                "dot8-insts",
	Dot9Insts:                                "dot9-insts",
	DPP:                                      "dpp",
	DPP64bit:                                 "dpp-64bit",
	DPPSrc1SGPR:                              "dpp-src1-sgpr",
	DPP8:                                     "dpp8",
	DSSrc2Insts:                              "ds-src2-insts",
	DumpCode:                                 "dumpcode",
	DynamicVGPR:                              "dynamic-vgpr",
	DynamicVGPRBlockSize32:                   "dynamic-vgpr-block-size-32",
	EnableDS128:                              "enable-ds128",
	EnableFlatScratch:                        "enable-flat-scratch",
	EnablePRTStrictNull:                      "enable-prt-strict-null",
	ExtendedImageInsts:                       "extended-image-insts",
	F16bf16ToFp6bf6CvtScaleInsts:             "f16bf16-to-fp6bf6-cvt-scale-insts",
	F32ToF16bf16CvtSRInsts:                   "f32-to-f16bf16-cvt-sr-insts",
	FastDenormalF32:                          "fast-denormal-f32",
	FastFMAF:                                 "fast-fmaf",
	FlatAddressSpace:                         "flat-address-space",
	FlatAtomicFaddF32Inst:                    "flat-atomic-fadd-f32-inst",
	FlatBufferGlobalFaddF64Inst:              "flat-buffer-global-fadd-f64-inst",
	FlatForGlobal:                            "flat-for-global",
	FlatGlobalInsts:                          "flat-global-insts",
	FlatInstOffsets:                          "flat-inst-offsets",
	FlatScratchInsts:                         "flat-scratch-insts",
	FlatSegmentOffsetBug:                     "flat-segment-offset-bug",
	FMAMixInsts:                              "fma-mix-insts",
	FmacF64Inst:                              "fmacf64-inst",
	FMA:                                      "fmaf",
	FP4CvtScaleInsts:                         "fp4-cvt-scale-insts",
	FP64:                                     "fp64",
	Fp6bf6CvtScaleInsts:                      "fp6bf6-cvt-scale-insts",
	FP8ConversionInsts:                       "fp8-conversion-insts",
	FP8CvtScaleInsts:                         "fp8-cvt-scale-insts",
	FP8Insts:                                 "fp8-insts",
	FP8E5M3Insts:                             "fp8e5m3-insts",
	FullRate64Ops:                            "full-rate-64-ops",
	G16:                                      "g16",
	GCN3Encoding:                             "gcn3-encoding",
	GDS:                                      "gds",
	GetWaveIDInst:                            "get-wave-id-inst",
	baseGFX10:                                "gfx10",
	GFX103Insts:                              "gfx10-3-insts",
	GFX10Insts:                               "gfx10-insts",
	GFX10AEncoding:                           "gfx10_a-encoding",
	GFX10BEncoding:                           "gfx10_b-encoding",
	baseGFX11:                                "gfx11",
	GFX11Insts:                               "gfx11-insts",
	baseGFX12:                                "gfx12",
	GFX12Insts:                               "gfx12-insts",
	GFX1250Insts:                             "gfx1250-insts",
	GFX7GFX8GFX9Insts:                        "gfx7-gfx8-gfx9-insts",
	GFX8Insts:                                "gfx8-insts",
	baseGFX9:                                 "gfx9",
	GFX9Insts:                                "gfx9-insts",
	GFX90AInsts:                              "gfx90a-insts",
	GFX940Insts:                              "gfx940-insts",
	GFX950Insts:                              "gfx950-insts",
	GWS:                                      "gws",
	HalfRate64Ops:                            "half-rate-64-ops",
	IEEEMinimumMaximumInsts:                  "ieee-minimum-maximum-insts",
	ImageGather4D16Bug:                       "image-gather4-d16-bug",
	ImageInsts:                               "image-insts",
	ImageStoreD16Bug:                         "image-store-d16-bug",
	InstFwdPrefetchBug:                       "inst-fwd-prefetch-bug",
	IntClampInsts:                            "int-clamp-insts",
	Inv2piInlineImm:                          "inv-2pi-inline-imm",
	KernargPreload:                           "kernarg-preload",
	LDSBarrierArriveAtomic:                   "lds-barrier-arrive-atomic",
	LDSBranchVMEMWARHazard:                   "lds-branch-vmem-war-hazard",
	LDSMisalignedBug:                         "lds-misaligned-bug",
	LDSBankCount16:                           "ldsbankcount16",
	LDSBankCount32:                           "ldsbankcount32",
	LoadStoreOpt:                             "load-store-opt",
	LshlAddU64Inst:                           "lshl-add-u64-inst",
	MadIntraFwdBug:                           "mad-intra-fwd-bug",
	MadMacF32Insts:                           "mad-mac-f32-insts",
	MadMixInsts:                              "mad-mix-insts",
	MAIInsts:                                 "mai-insts",
	MaxHardClauseLength32:                    "max-hard-clause-length-32",
	MaxHardClauseLength63:                    "max-hard-clause-length-63",
	MaxPrivateElementSize16:                  "max-private-element-size-16",
	MaxPrivateElementSize4:                   "max-private-element-size-4",
	MaxPrivateElementSize8:                   "max-private-element-size-8",
	MemoryAtomicFaddF32DenormalSupport:       "memory-atomic-fadd-f32-denormal-support",
	MFMAInlineLiteralBug:                     "mfma-inline-literal-bug",
	MIMGR128:                                 "mimg-r128",
	Minimum3Maximum3F16:                      "minimum3-maximum3-f16",
	Minimum3Maximum3F32:                      "minimum3-maximum3-f32",
	Minimum3Maximum3Pkf16:                    "minimum3-maximum3-pkf16",
	Movrel:                                   "movrel",
	MSAALoadDstSelBug:                        "msaa-load-dst-sel-bug",
	NegativeScratchOffsetBug:                 "negative-scratch-offset-bug",
	NegativeUnalignedScratchOffsetBug:        "negative-unaligned-scratch-offset-bug",
	NoDataDepHazard:                          "no-data-dep-hazard",
	NoSdstCmpx:                               "no-sdst-cmpx",
	NSAClauseBug:                             "nsa-clause-bug",
	NSAEncoding:                              "nsa-encoding",
	NSAToVMEMBug:                             "nsa-to-vmem-bug",
	Offset3fBug:                              "offset-3f-bug",
	PackedFp32Ops:                            "packed-fp32-ops",
	PackedTID:                                "packed-tid",
	PartialNSAEncoding:                       "partial-nsa-encoding",
	Permlane16Swap:                           "permlane16-swap",
	Permlane32Swap:                           "permlane32-swap",
	PkFmacF16Inst:                            "pk-fmac-f16-inst",
	PointSampleAccel:                         "point-sample-accel",
	PreciseMemory:                            "precise-memory",
	PrivEnabledTrap2NopBug:                   "priv-enabled-trap2-nop-bug",
	PRNGInst:                                 "prng-inst",
	PromoteAlloca:                            "promote-alloca",
	PseudoScalarTrans:                        "pseudo-scalar-trans",
	R128A16:                                  "r128-a16",
	RealTrue16:                               "real-true16",
	RelaxedBufferOOBMode:                     "relaxed-buffer-oob-mode",
	RequiredExportPriority:                   "required-export-priority",
	RequiresCOV6:                             "requires-cov6",
	RestrictedSoffset:                        "restricted-soffset",
	SMemrealtime:                             "s-memrealtime",
	SMemtimeInst:                             "s-memtime-inst",
	SafeSMEMPrefetch:                         "safe-smem-prefetch",
	SALUFloat:                                "salu-float",
	ScalarAtomics:                            "scalar-atomics",
	ScalarDwordx3Loads:                       "scalar-dwordx3-loads",
	ScalarFlatScratchInsts:                   "scalar-flat-scratch-insts",
	ScalarStores:                             "scalar-stores",
	SDWA:                                     "sdwa",
	SDWAMAV:                                  "sdwa-mav",
	SDWAOmod:                                 "sdwa-omod",
	SDWAOutModsVOPC:                          "sdwa-out-mods-vopc",
	SDWAScalar:                               "sdwa-scalar",
	SDWASdst:                                 "sdwa-sdst",
	baseSeaIslands:                           "sea-islands",
	SetprioIncWgInst:                         "setprio-inc-wg-inst",
	SGPRInitBug:                              "sgpr-init-bug",
	ShaderCyclesHiLoRegisters:                "shader-cycles-hi-lo-registers",
	ShaderCyclesRegister:                     "shader-cycles-register",
	SIScheduler:                              "si-scheduler",
	SMEMToVectorWriteHazard:                  "smem-to-vector-write-hazard",
	baseSouthernIslands:                      "southern-islands",
	SRAMECC:                                  "sramecc",
	SRAMECCSupport:                           "sramecc-support",
	TgSplit:                                  "tgsplit",
	TransposeLoadF4f6Insts:                   "transpose-load-f4f6-insts",
	TrapHandler:                              "trap-handler",
	TrigReducedRange:                         "trig-reduced-range",
	True16:                                   "true16",
	UnalignedAccessMode:                      "unaligned-access-mode",
	UnalignedBufferAccess:                    "unaligned-buffer-access",
	UnalignedDSAccess:                        "unaligned-ds-access",
	UnalignedScratchAccess:                   "unaligned-scratch-access",
	UnpackedD16VMEM:                          "unpacked-d16-vmem",
	UnsafeDSOffsetFolding:                    "unsafe-ds-offset-folding",
	UserSGPRInit16Bug:                        "user-sgpr-init16-bug",
	VALUTransUseHazard:                       "valu-trans-use-hazard",
	VcmpxExecWARHazard:                       "vcmpx-exec-war-hazard",
	VcmpxPermlaneHazard:                      "vcmpx-permlane-hazard",
	VGPRIndexMode:                            "vgpr-index-mode",
	VMEMToLDSLoadInsts:                       "vmem-to-lds-load-insts",
	VMEMToScalarWriteHazard:                  "vmem-to-scalar-write-hazard",
	VMEMWriteVGPRInOrder:                     "vmem-write-vgpr-in-order",
	baseVolcanicIslands:                      "volcanic-islands",
	VOP3Literal:                              "vop3-literal",
	VOP3P:                                    "vop3p",
	VOPD:                                     "vopd",
	Vscnt:                                    "vscnt",
	WaitXcnt:                                 "wait-xcnt",
	Wave16:                                   "wavefrontsize16",
	Wave32:                                   "wavefrontsize32",
	Wave64:                                   "wavefrontsize64",
	XF32Insts:                                "xf32-insts",
	XNACK:                                    "xnack",
	XNACKSupport:                             "xnack-support",
}
