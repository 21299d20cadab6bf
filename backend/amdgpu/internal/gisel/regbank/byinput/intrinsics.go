package byinput

import (
	"strings"

	in "github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// families are the intrinsics that share a rule with all others of their prefix.
var families = [...]struct {
	prefix string
	choose chooser
}{
	{"mfma.", matrix}, {"smfmac.", matrix},
	{"wmma.", vector}, {"swmmac.", vector}, {"cvt.", vector}, {"dot4.", vector}, {"cube", vector}, {"sad.", vector},
	{"fdot2", vector}, {"sdot", vector}, {"udot", vector}, {"sudot", vector}, {"interp.inreg.", vector},
	{"ds.read.tr", vector},
	{"wave.reduce.", giving(inSGPR).from(asItIs)},
}

func intrinsicRule(id target.Intrinsic) (rule, bool) {
	if r, ok := allRules().intrinsics[id]; ok {
		return r, true
	}
	name := strings.TrimPrefix(in.Desc(id).Name, "llvm.amdgcn.")
	for _, family := range families {
		if strings.HasPrefix(name, family.prefix) {
			return rule{choose: family.choose}, true
		}
	}
	return rule{}, false
}

func (t *tables) call(choose chooser, ids ...target.Intrinsic) {
	for _, id := range ids {
		t.intrinsics[id] = rule{choose: choose}
	}
}

// results is the start of an intrinsic's mapping.
type results mapping

// giving, with from, maps an intrinsic's result and its arguments; taking maps one that has no result. The last
// place holds for all further arguments.
func giving(result mapping) results { return results(result) }

func (r results) from(arguments ...mapping) chooser {
	const name = asItIs // the operand that says which intrinsic it is
	return fixed(append([]mapping{mapping(r), name}, arguments...)...)
}

func taking(arguments ...mapping) chooser { return results("").from(arguments...) }

func (t *tables) calls() {
	// Arithmetic.
	t.call(vector, in.DivFmas, in.DivFixup, in.DivScale, in.TrigPreop, in.Sin, in.Cos, in.Tanh, in.LogClamp,
		in.RcpLegacy,
		in.RsqLegacy, in.RsqClamp, in.FmulLegacy, in.FmaLegacy, in.FrexpMant, in.FrexpExp, in.Fract, in.Fmed3, in.Sffbh,
		in.FmadFtz, in.Class, in.MbcntLo, in.MbcntHi, in.MulU24, in.MulI24, in.MulhiU24, in.MulhiI24,
		in.Lerp, in.MsadU8,
		in.QsadPkU16U8, in.MqsadPkU16U8, in.MqsadU32U8, in.Alignbyte, in.Perm, in.PrngB32, in.Bitop3, in.AshrPkI8I32,
		in.AshrPkU8I32,
		in.InterpP10RtzF16, in.InterpP2RtzF16)
	t.call(floatWith(subtarget.PseudoScalarTrans), in.Log, in.Exp2, in.Rcp, in.Rsq, in.Sqrt)
	t.call(withFeature(subtarget.SALUFloat), in.CvtPkrtz)
	for _, id := range [...]target.Intrinsic{in.Sbfe, in.Ubfe} {
		t.intrinsics[id] = rule{choose: either, rewrite: (*selector).bitfield}
	}
	t.call(giving(inSGPR).from(fromFirstLane), in.SBitreplicate, in.SQuadmask, in.SWQM)

	// Between lanes.
	t.call(fixed(inVGPR), in.DSSwizzle, in.DSPermute, in.DSBpermute, in.DSBpermuteFiB32, in.UpdateDPP, in.MovDPP,
		in.MovDPP8,
		in.StrictWWM, in.WWM, in.StrictWQM, in.WQM, in.Softwqm, in.SetInactive, in.SetInactiveChainArg, in.Permlane64,
		in.Permlane16Var, in.Permlanex16Var, in.Permlane16Swap, in.Permlane32Swap)
	t.call(giving(inVGPR).from(inVGPR, inVGPR, fromFirstLane), in.Permlane16, in.Permlanex16)
	t.call(giving(inSGPR).from(inVGPR), in.Readfirstlane, in.Icmp, in.Fcmp)
	t.call(giving(inSGPR).from(inVGPR, fromFirstLane), in.Readlane)
	t.call(giving(inVGPR).from(fromFirstLane, fromFirstLane, inVGPR), in.Writelane)
	t.call(giving(inSGPR).from(inLaneMask), in.Ballot)
	t.call(giving(inLaneMask).from(fromFirstLane), in.InverseBallot)
	t.call(fixed(inLaneMask), in.PsLive, in.LiveMask, in.WQMVote, in.Kill, in.WQMDemote, in.InitWholeWave)
	t.call(giving(inSGPR).from(inLaneMask, inSGPR), in.IfBreak)
	t.call(giving(inLaneMask).from(asItIs), in.If)
	t.call(fixed(inLaneMask, inSGPR), in.Else)

	// Machine state.
	t.call(fixed(inSGPR), in.EndCf, in.Groupstaticsize, in.RelocConstant, in.Returnaddress,
		in.KernargSegmentPtr, in.SGetpc,
		in.SGetreg, in.SMemtime, in.SMemrealtime, in.SGetWaveidInWorkgroup, in.SSendmsgRtn, in.PopsExitingWaveID,
		in.SBarrierSignalIsfirst, in.InitExecFromInput)
	t.call(taking(fromFirstLane), in.SSendmsg, in.SSendmsghalt, in.SSetreg, in.STtracedata, in.SSleepVar,
		in.SBarrierSignalVar)
	t.call(giving(inSGPR).from(fromFirstLane), in.SGetBarrierState, in.SGetNamedBarrierState)
	t.call(fixed(asItIs), in.SBarrier, in.SBarrierSignal, in.SBarrierWait, in.WaveBarrier, in.SchedBarrier,
		in.SchedGroupBarrier,
		in.IglpOpt, in.SWaitcnt, in.SSleep, in.SNop, in.SSethalt, in.SSetprio, in.SIncperflevel,
		in.SDecperflevel, in.Endpgm,
		in.Unreachable, in.InitExec, in.STtracedataImm, in.SDcacheInv, in.SDcacheInvVol, in.SDcacheWb, in.SDcacheWbVol,
		in.BufferWbinvl1, in.BufferWbinvl1Sc, in.BufferWbinvl1Vol, in.SWaitBvhcnt, in.SWaitDscnt, in.SWaitExpcnt,
		in.SWaitKmcnt,
		in.SWaitLoadcnt, in.SWaitSamplecnt, in.SWaitStorecnt, in.SWaitEventExportReady)

	// Pixel shaders; the last register goes to m0.
	t.call(fixed(inVGPR), in.Exp, in.ExpCompr, in.Dead)
	t.call(taking(asItIs, asItIs, inVGPR, inVGPR, inVGPR, inVGPR, asItIs, fromFirstLane), in.ExpRow)
	t.call(giving(inVGPR).from(inVGPR, asItIs, asItIs, fromFirstLane), in.InterpMov)
	t.call(giving(inVGPR).from(fromFirstLane), in.LDSParamLoad, in.LDSDirectLoad)
	t.call(giving(inVGPR).from(inVGPR, fromFirstLane), in.InterpP1, in.InterpP1F16)
	t.call(giving(inVGPR).from(inVGPR, inVGPR, fromFirstLane), in.InterpP2, in.InterpP2F16)

	// Memory.
	t.call(vector, in.GlobalAtomicCsub, in.GlobalAtomicFminNum, in.GlobalAtomicFmaxNum,
		in.FlatAtomicFminNum, in.FlatAtomicFmaxNum, in.AtomicCondSubU32, in.GlobalAtomicOrderedAddB64,
		in.GlobalLoadTrB64,
		in.GlobalLoadTrB128, in.DSAddGsRegRtn, in.DSSubGsRegRtn, in.DSBVHStackRtn)
	t.call(taking(fromFirstLane, fromFirstLane), in.SPrefetchData)
	t.call(giving(inVGPR).from(fromFirstLane, inVGPR), in.DSOrderedAdd, in.DSOrderedSwap)
	t.call(giving(inVGPR).from(fromFirstLane), in.DSAppend, in.DSConsume)
	t.call(taking(inVGPR, fromFirstLane), in.DSGWSInit, in.DSGWSBarrier, in.DSGWSSemaBr, in.GlobalLoadLDS, in.LoadToLDS)
	t.call(taking(fromFirstLane), in.DSGWSSemaV, in.DSGWSSemaP, in.DSGWSSemaReleaseAll)
	t.call(taking(fromFirstLane, fromFirstLane, asItIs, inVGPR, fromFirstLane), in.RawBufferLoadLDS,
		in.RawPtrBufferLoadLDS)
	t.call(taking(fromFirstLane, fromFirstLane, asItIs, inVGPR, inVGPR, fromFirstLane),
		in.StructBufferLoadLDS, in.StructPtrBufferLoadLDS)
}
