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
	{"wave.reduce.", fixed("s-")},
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

// In these mappings the letter behind the results stands for the intrinsic's own name.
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
	t.call(fixed("s-r"), in.SBitreplicate, in.SQuadmask, in.SWQM)

	// Between lanes.
	t.call(fixed("v"), in.DSSwizzle, in.DSPermute, in.DSBpermute, in.DSBpermuteFiB32, in.UpdateDPP, in.MovDPP,
		in.MovDPP8,
		in.StrictWWM, in.WWM, in.StrictWQM, in.WQM, in.Softwqm, in.SetInactive, in.SetInactiveChainArg, in.Permlane64,
		in.Permlane16Var, in.Permlanex16Var, in.Permlane16Swap, in.Permlane32Swap)
	t.call(fixed("v-vvr"), in.Permlane16, in.Permlanex16)
	t.call(fixed("s-v"), in.Readfirstlane, in.Icmp, in.Fcmp)
	t.call(fixed("s-vr"), in.Readlane)
	t.call(fixed("v-rrv"), in.Writelane)
	t.call(fixed("s-c"), in.Ballot)
	t.call(fixed("c-r"), in.InverseBallot)
	t.call(fixed("c"), in.PsLive, in.LiveMask, in.WQMVote, in.Kill, in.WQMDemote, in.InitWholeWave)
	t.call(fixed("s-cs"), in.IfBreak)
	t.call(fixed("c-"), in.If)
	t.call(fixed("cs"), in.Else)

	// Machine state.
	t.call(fixed("s"), in.EndCf, in.Groupstaticsize, in.RelocConstant, in.Returnaddress,
		in.KernargSegmentPtr, in.SGetpc,
		in.SGetreg, in.SMemtime, in.SMemrealtime, in.SGetWaveidInWorkgroup, in.SSendmsgRtn, in.PopsExitingWaveID,
		in.SBarrierSignalIsfirst, in.InitExecFromInput)
	t.call(fixed("-r"), in.SSendmsg, in.SSendmsghalt, in.SSetreg, in.STtracedata, in.SSleepVar, in.SBarrierSignalVar)
	t.call(fixed("s-r"), in.SGetBarrierState, in.SGetNamedBarrierState)
	t.call(fixed("-"), in.SBarrier, in.SBarrierSignal, in.SBarrierWait, in.WaveBarrier, in.SchedBarrier,
		in.SchedGroupBarrier,
		in.IglpOpt, in.SWaitcnt, in.SSleep, in.SNop, in.SSethalt, in.SSetprio, in.SIncperflevel,
		in.SDecperflevel, in.Endpgm,
		in.Unreachable, in.InitExec, in.STtracedataImm, in.SDcacheInv, in.SDcacheInvVol, in.SDcacheWb, in.SDcacheWbVol,
		in.BufferWbinvl1, in.BufferWbinvl1Sc, in.BufferWbinvl1Vol, in.SWaitBvhcnt, in.SWaitDscnt, in.SWaitExpcnt,
		in.SWaitKmcnt,
		in.SWaitLoadcnt, in.SWaitSamplecnt, in.SWaitStorecnt, in.SWaitEventExportReady)

	// Pixel shaders; the last register goes to m0.
	t.call(fixed("v"), in.Exp, in.ExpCompr, in.Dead)
	t.call(fixed("---vvvv-r"), in.ExpRow)
	t.call(fixed("v-v--r"), in.InterpMov)
	t.call(fixed("v-r"), in.LDSParamLoad, in.LDSDirectLoad)
	t.call(fixed("v-vr"), in.InterpP1, in.InterpP1F16)
	t.call(fixed("v-vvr"), in.InterpP2, in.InterpP2F16)

	// Memory.
	t.call(vector, in.GlobalAtomicCsub, in.GlobalAtomicFminNum, in.GlobalAtomicFmaxNum,
		in.FlatAtomicFminNum, in.FlatAtomicFmaxNum, in.AtomicCondSubU32, in.GlobalAtomicOrderedAddB64,
		in.GlobalLoadTrB64,
		in.GlobalLoadTrB128, in.DSAddGsRegRtn, in.DSSubGsRegRtn, in.DSBVHStackRtn)
	t.call(fixed("v-rv"), in.DSOrderedAdd, in.DSOrderedSwap)
	t.call(fixed("v-r"), in.DSAppend, in.DSConsume)
	t.call(fixed("-vr"), in.DSGWSInit, in.DSGWSBarrier, in.DSGWSSemaBr, in.GlobalLoadLDS, in.LoadToLDS)
	t.call(fixed("-r"), in.DSGWSSemaV, in.DSGWSSemaP, in.DSGWSSemaReleaseAll)
	t.call(fixed("-rr-vr"), in.RawBufferLoadLDS, in.RawPtrBufferLoadLDS)
	t.call(fixed("-rr-vvr"), in.StructBufferLoadLDS, in.StructPtrBufferLoadLDS)
}
