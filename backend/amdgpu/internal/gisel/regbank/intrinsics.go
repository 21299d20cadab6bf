package regbank

import (
	in "github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

// Every intrinsic that reaches the choice of banks has a row here, and nowhere else.

func (t *signatures) arithmeticCalls() {
	t.call(vector(), in.DivFmas, in.DivFixup, in.DivScale, in.TrigPreop, in.Sin, in.Cos, in.Tanh, in.LogClamp,
		in.RcpLegacy, in.RsqLegacy, in.RsqClamp, in.FmulLegacy, in.FmaLegacy, in.FrexpMant, in.FrexpExp, in.Fract,
		in.Fmed3, in.Sffbh, in.FmadFtz, in.Class, in.MbcntLo, in.MbcntHi, in.MulU24, in.MulI24, in.MulhiU24,
		in.MulhiI24, in.Lerp, in.MsadU8, in.QsadPkU16U8, in.MqsadPkU16U8, in.MqsadU32U8, in.Alignbyte, in.Perm,
		in.PrngB32, in.Bitop3, in.AshrPkI8I32, in.AshrPkU8I32, in.InterpP10RtzF16, in.InterpP2RtzF16)
	t.call(floatWith(subtarget.PseudoScalarTrans), in.Log, in.Exp2, in.Rcp, in.Rsq, in.Sqrt)
	t.call(withFeature(subtarget.SALUFloat), in.CvtPkrtz)
	t.call(either(), in.Sbfe, in.Ubfe)
	t.call(giving(InSGPR).from(FromFirstLane), in.SBitreplicate, in.SQuadmask, in.SWQM)
	t.call(vector(), in.CvtF16Bf8, in.CvtF16Fp8, in.CvtF32Bf8, in.CvtF32Fp8, in.CvtF32Fp8E5m3, in.CvtOffF32I4,
		in.CvtPkBf8F32, in.CvtPkF16Bf8, in.CvtPkF16Fp8, in.CvtPkF32Bf8, in.CvtPkF32Fp8, in.CvtPkFp8F32, in.CvtPkI16,
		in.CvtPkU16, in.CvtPkU8F32, in.CvtPknormI16, in.CvtPknormU16, in.CvtSrBf16F32, in.CvtSrBf8F32, in.CvtSrF16F32,
		in.CvtSrFp8F32)
	t.call(vector(), in.CvtScalef322xpk16Bf6F32, in.CvtScalef322xpk16Fp6F32, in.CvtScalef32F16Bf8,
		in.CvtScalef32F16Fp8, in.CvtScalef32F32Bf8, in.CvtScalef32F32Fp8, in.CvtScalef32PkBf16Bf8,
		in.CvtScalef32PkBf16Fp4, in.CvtScalef32PkBf16Fp8, in.CvtScalef32PkBf8Bf16, in.CvtScalef32PkBf8F16,
		in.CvtScalef32PkBf8F32, in.CvtScalef32PkF16Bf8, in.CvtScalef32PkF16Fp4, in.CvtScalef32PkF16Fp8,
		in.CvtScalef32PkF32Bf8, in.CvtScalef32PkF32Fp4, in.CvtScalef32PkF32Fp8, in.CvtScalef32PkFp4Bf16,
		in.CvtScalef32PkFp4F16, in.CvtScalef32PkFp4F32, in.CvtScalef32PkFp8Bf16, in.CvtScalef32PkFp8F16,
		in.CvtScalef32PkFp8F32, in.CvtScalef32Pk32Bf16Bf6, in.CvtScalef32Pk32Bf16Fp6, in.CvtScalef32Pk32Bf6Bf16,
		in.CvtScalef32Pk32Bf6F16, in.CvtScalef32Pk32F16Bf6, in.CvtScalef32Pk32F16Fp6, in.CvtScalef32Pk32F32Bf6,
		in.CvtScalef32Pk32F32Fp6, in.CvtScalef32Pk32Fp6Bf16, in.CvtScalef32Pk32Fp6F16, in.CvtScalef32SrBf8Bf16,
		in.CvtScalef32SrBf8F16, in.CvtScalef32SrBf8F32, in.CvtScalef32SrFp8Bf16, in.CvtScalef32SrFp8F16,
		in.CvtScalef32SrFp8F32, in.CvtScalef32SrPkFp4Bf16, in.CvtScalef32SrPkFp4F16, in.CvtScalef32SrPkFp4F32,
		in.CvtScalef32SrPk32Bf6Bf16, in.CvtScalef32SrPk32Bf6F16, in.CvtScalef32SrPk32Bf6F32,
		in.CvtScalef32SrPk32Fp6Bf16, in.CvtScalef32SrPk32Fp6F16, in.CvtScalef32SrPk32Fp6F32)
	t.call(vector(), in.Dot4F32Bf8Bf8, in.Dot4F32Bf8Fp8, in.Dot4F32Fp8Bf8, in.Dot4F32Fp8Fp8, in.Fdot2,
		in.Fdot2Bf16Bf16, in.Fdot2F16F16, in.Fdot2F32Bf16, in.Fdot2cF32Bf16, in.Sdot2, in.Sdot4, in.Sdot8, in.Sudot4,
		in.Sudot8, in.Udot2, in.Udot4, in.Udot8)
	t.call(vector(), in.Cubeid, in.Cubema, in.Cubesc, in.Cubetc, in.SadHiU8, in.SadU16, in.SadU8)
}

func (t *signatures) matrixCalls() {
	t.call(Signature{places: accumulating}, in.MFMAF3216x16x16bf161k, in.MFMAF3216x16x16f16, in.MFMAF3216x16x1f32,
		in.MFMAF3216x16x2bf16, in.MFMAF3216x16x32Bf16, in.MFMAF3216x16x32Bf8Bf8, in.MFMAF3216x16x32Bf8Fp8,
		in.MFMAF3216x16x32F16, in.MFMAF3216x16x32Fp8Bf8, in.MFMAF3216x16x32Fp8Fp8, in.MFMAF3216x16x4bf161k,
		in.MFMAF3216x16x4f16, in.MFMAF3216x16x4f32, in.MFMAF3216x16x8Xf32, in.MFMAF3216x16x8bf16,
		in.MFMAF3232x32x16Bf16, in.MFMAF3232x32x16Bf8Bf8, in.MFMAF3232x32x16Bf8Fp8, in.MFMAF3232x32x16F16,
		in.MFMAF3232x32x16Fp8Bf8, in.MFMAF3232x32x16Fp8Fp8, in.MFMAF3232x32x1f32, in.MFMAF3232x32x2bf16,
		in.MFMAF3232x32x2f32, in.MFMAF3232x32x4Xf32, in.MFMAF3232x32x4bf16, in.MFMAF3232x32x4bf161k,
		in.MFMAF3232x32x4f16, in.MFMAF3232x32x8bf161k, in.MFMAF3232x32x8f16, in.MFMAF324x4x1f32, in.MFMAF324x4x2bf16,
		in.MFMAF324x4x4bf161k, in.MFMAF324x4x4f16, in.MFMAF6416x16x4f64, in.MFMAF644x4x4f64, in.MFMAI3216x16x16i8,
		in.MFMAI3216x16x32I8, in.MFMAI3216x16x4i8, in.MFMAI3216x16x64I8, in.MFMAI3232x32x16I8, in.MFMAI3232x32x32I8,
		in.MFMAI3232x32x4i8, in.MFMAI3232x32x8i8, in.MFMAI324x4x4i8, in.MFMAScaleF3216x16x128F8f6f4,
		in.MFMAScaleF3232x32x64F8f6f4)
	t.call(Signature{places: accumulating}, in.SMFMACF3216x16x128Bf8Bf8, in.SMFMACF3216x16x128Bf8Fp8,
		in.SMFMACF3216x16x128Fp8Bf8, in.SMFMACF3216x16x128Fp8Fp8, in.SMFMACF3216x16x32Bf16, in.SMFMACF3216x16x32F16,
		in.SMFMACF3216x16x64Bf16, in.SMFMACF3216x16x64Bf8Bf8, in.SMFMACF3216x16x64Bf8Fp8, in.SMFMACF3216x16x64F16,
		in.SMFMACF3216x16x64Fp8Bf8, in.SMFMACF3216x16x64Fp8Fp8, in.SMFMACF3232x32x16Bf16, in.SMFMACF3232x32x16F16,
		in.SMFMACF3232x32x32Bf16, in.SMFMACF3232x32x32Bf8Bf8, in.SMFMACF3232x32x32Bf8Fp8, in.SMFMACF3232x32x32F16,
		in.SMFMACF3232x32x32Fp8Bf8, in.SMFMACF3232x32x32Fp8Fp8, in.SMFMACF3232x32x64Bf8Bf8, in.SMFMACF3232x32x64Bf8Fp8,
		in.SMFMACF3232x32x64Fp8Bf8, in.SMFMACF3232x32x64Fp8Fp8, in.SMFMACI3216x16x128I8, in.SMFMACI3216x16x64I8,
		in.SMFMACI3232x32x32I8, in.SMFMACI3232x32x64I8)
	t.call(vector(), in.WMMABf1616x16x16Bf16, in.WMMABf1616x16x16Bf16Tied, in.WMMAF1616x16x16F16,
		in.WMMAF1616x16x16F16Tied, in.WMMAF3216x16x16Bf16, in.WMMAF3216x16x16Bf8Bf8, in.WMMAF3216x16x16Bf8Fp8,
		in.WMMAF3216x16x16F16, in.WMMAF3216x16x16Fp8Bf8, in.WMMAF3216x16x16Fp8Fp8, in.WMMAI3216x16x16Iu4,
		in.WMMAI3216x16x16Iu8, in.WMMAI3216x16x32Iu4)
	t.call(vector(), in.SWMMACBf1616x16x32Bf16, in.SWMMACF1616x16x32F16, in.SWMMACF3216x16x32Bf16,
		in.SWMMACF3216x16x32Bf8Bf8, in.SWMMACF3216x16x32Bf8Fp8, in.SWMMACF3216x16x32F16, in.SWMMACF3216x16x32Fp8Bf8,
		in.SWMMACF3216x16x32Fp8Fp8, in.SWMMACI3216x16x32Iu4, in.SWMMACI3216x16x32Iu8, in.SWMMACI3216x16x64Iu4)
}

func (t *signatures) laneCalls() {
	t.call(fixed(InVGPR), in.DSSwizzle, in.DSPermute, in.DSBpermute, in.DSBpermuteFiB32, in.UpdateDPP, in.MovDPP,
		in.MovDPP8, in.StrictWWM, in.WWM, in.StrictWQM, in.WQM, in.Softwqm, in.SetInactive, in.SetInactiveChainArg,
		in.Permlane64, in.Permlane16Var, in.Permlanex16Var, in.Permlane16Swap, in.Permlane32Swap)
	t.call(giving(InVGPR).from(InVGPR, InVGPR, FromFirstLane), in.Permlane16, in.Permlanex16)
	t.call(giving(InSGPR).from(InVGPR), in.Readfirstlane, in.Icmp, in.Fcmp)
	t.call(giving(InSGPR).from(InVGPR, FromFirstLane), in.Readlane)
	t.call(giving(InVGPR).from(FromFirstLane, FromFirstLane, InVGPR), in.Writelane)
	t.call(giving(InSGPR).from(InLaneMask), in.Ballot)
	t.call(giving(InLaneMask).from(FromFirstLane), in.InverseBallot)
	t.call(fixed(InLaneMask), in.PsLive, in.LiveMask, in.WQMVote, in.Kill, in.WQMDemote, in.InitWholeWave)
	t.call(giving(InSGPR).from(InLaneMask, InSGPR), in.IfBreak)
	t.call(giving(InLaneMask).from(AsItIs), in.If)
	t.call(fixed(InLaneMask, InSGPR), in.Else)
	t.call(giving(InSGPR).from(AsItIs), in.WaveReduceAdd, in.WaveReduceAnd, in.WaveReduceMax, in.WaveReduceMin,
		in.WaveReduceOr, in.WaveReduceSub, in.WaveReduceUmax, in.WaveReduceUmin, in.WaveReduceXor)
}

func (t *signatures) stateCalls() {
	t.call(fixed(InSGPR), in.EndCf, in.Groupstaticsize, in.RelocConstant, in.Returnaddress, in.KernargSegmentPtr,
		in.SGetpc, in.SGetreg, in.SMemtime, in.SMemrealtime, in.SGetWaveidInWorkgroup, in.SSendmsgRtn,
		in.PopsExitingWaveID, in.SBarrierSignalIsfirst, in.InitExecFromInput)
	t.call(taking(FromFirstLane), in.SSendmsg, in.SSendmsghalt, in.SSetreg, in.STtracedata, in.SSleepVar,
		in.SBarrierSignalVar)
	t.call(giving(InSGPR).from(FromFirstLane), in.SGetBarrierState, in.SGetNamedBarrierState)
	t.call(fixed(AsItIs), in.SBarrier, in.SBarrierSignal, in.SBarrierWait, in.WaveBarrier, in.SchedBarrier,
		in.SchedGroupBarrier, in.IglpOpt, in.SWaitcnt, in.SSleep, in.SNop, in.SSethalt, in.SSetprio, in.SIncperflevel,
		in.SDecperflevel, in.Endpgm, in.Unreachable, in.InitExec, in.STtracedataImm, in.SDcacheInv, in.SDcacheInvVol,
		in.SDcacheWb, in.SDcacheWbVol, in.BufferWbinvl1, in.BufferWbinvl1Sc, in.BufferWbinvl1Vol, in.SWaitBvhcnt,
		in.SWaitDscnt, in.SWaitExpcnt, in.SWaitKmcnt, in.SWaitLoadcnt, in.SWaitSamplecnt, in.SWaitStorecnt,
		in.SWaitEventExportReady)
}

// pixelCalls are those of pixel shaders. Where the last register is scalar, it goes to m0.
func (t *signatures) pixelCalls() {
	t.call(fixed(InVGPR), in.Exp, in.ExpCompr, in.Dead)
	t.call(taking(AsItIs, AsItIs, InVGPR, InVGPR, InVGPR, InVGPR, AsItIs, FromFirstLane), in.ExpRow)
	t.call(giving(InVGPR).from(InVGPR, AsItIs, AsItIs, FromFirstLane), in.InterpMov)
	t.call(giving(InVGPR).from(FromFirstLane), in.LDSParamLoad, in.LDSDirectLoad)
	t.call(giving(InVGPR).from(InVGPR, FromFirstLane), in.InterpP1, in.InterpP1F16)
	t.call(giving(InVGPR).from(InVGPR, InVGPR, FromFirstLane), in.InterpP2, in.InterpP2F16)
	t.call(vector(), in.InterpInregP10, in.InterpInregP10F16, in.InterpInregP2, in.InterpInregP2F16)
}

func (t *signatures) memoryCalls() {
	t.call(vector(), in.GlobalAtomicCsub, in.GlobalAtomicFminNum, in.GlobalAtomicFmaxNum, in.FlatAtomicFminNum,
		in.FlatAtomicFmaxNum, in.AtomicCondSubU32, in.GlobalAtomicOrderedAddB64, in.GlobalLoadTrB64,
		in.GlobalLoadTrB128, in.DSAddGsRegRtn, in.DSSubGsRegRtn, in.DSBVHStackRtn)
	t.call(vector(), in.DSBVHStackPush4Pop1Rtn, in.DSBVHStackPush8Pop1Rtn, in.DSBVHStackPush8Pop2Rtn)
	t.call(taking(FromFirstLane, FromFirstLane), in.SPrefetchData)
	t.call(giving(InVGPR).from(FromFirstLane, InVGPR), in.DSOrderedAdd, in.DSOrderedSwap)
	t.call(giving(InVGPR).from(FromFirstLane), in.DSAppend, in.DSConsume)
	t.call(taking(InVGPR, FromFirstLane), in.DSGWSInit, in.DSGWSBarrier, in.DSGWSSemaBr, in.GlobalLoadLDS,
		in.LoadToLDS)
	t.call(taking(FromFirstLane), in.DSGWSSemaV, in.DSGWSSemaP, in.DSGWSSemaReleaseAll)
	t.call(taking(FromFirstLane, FromFirstLane, AsItIs, InVGPR, FromFirstLane), in.RawBufferLoadLDS,
		in.RawPtrBufferLoadLDS)
	t.call(taking(FromFirstLane, FromFirstLane, AsItIs, InVGPR, InVGPR, FromFirstLane), in.StructBufferLoadLDS,
		in.StructPtrBufferLoadLDS)
	t.call(vector(), in.DSReadTr16B64, in.DSReadTr4B64, in.DSReadTr6B96, in.DSReadTr8B64)
}
