package isel

import (
	in "github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func intrinsicRules(id target.Intrinsic) ([]offer, bool) {
	offers := callRules()[id]
	if offers == nil {
		for _, r := range matrixRules(id) {
			offers = append(offers, offer{try: r})
		}
	}
	return offers, offers != nil
}

func (t *tables) floatCall(id target.Intrinsic, inputs []*pattern, forms byType) {
	forms.each(func(typ mir.Type, codes []op.Code) { t.onCall(id, typ, call(inputs...), codes...) })
}

func (t *tables) mathCalls() {
	t.floatCall(in.Rcp, one,
		byType{
			f16: of(isa.V_S_RCP_F16_e64, isa.V_RCP_F16_e64),
			f32: of(isa.V_S_RCP_F32_e64, isa.V_RCP_F32_e64),
			f64: of(isa.V_RCP_F64_e64),
		})
	t.floatCall(in.Rsq, one,
		byType{
			f16: of(isa.V_S_RSQ_F16_e64, isa.V_RSQ_F16_e64),
			f32: of(isa.V_S_RSQ_F32_e64, isa.V_RSQ_F32_e64),
			f64: of(isa.V_RSQ_F64_e64),
		})
	t.floatCall(in.Sqrt, one,
		byType{
			f16: of(isa.V_S_SQRT_F16_e64, isa.V_SQRT_F16_e64),
			f32: of(isa.V_S_SQRT_F32_e64, isa.V_SQRT_F32_e64),
			f64: of(isa.V_SQRT_F64_e64),
		})
	t.floatCall(in.Log, one,
		byType{f16: of(isa.V_S_LOG_F16_e64, isa.V_LOG_F16_e64), f32: of(isa.V_S_LOG_F32_e64, isa.V_LOG_F32_e64)})
	t.floatCall(in.Exp2, one,
		byType{f16: of(isa.V_S_EXP_F16_e64, isa.V_EXP_F16_e64), f32: of(isa.V_S_EXP_F32_e64, isa.V_EXP_F32_e64)})
	t.floatCall(in.Sin, one, byType{f16: of(isa.V_SIN_F16_e64), f32: of(isa.V_SIN_F32_e64)})
	t.floatCall(in.Cos, one, byType{f16: of(isa.V_COS_F16_e64), f32: of(isa.V_COS_F32_e64)})
	t.floatCall(in.Fract, one,
		byType{f16: of(isa.V_FRACT_F16_e64), f32: of(isa.V_FRACT_F32_e64), f64: of(isa.V_FRACT_F64_e64)})
	t.floatCall(in.FrexpMant, one,
		byType{f16: of(isa.V_FREXP_MANT_F16_e64), f32: of(isa.V_FREXP_MANT_F32_e64), f64: of(isa.V_FREXP_MANT_F64_e64)})
	t.onCall(in.FrexpExp, s16, call(a.of(s16)), isa.V_FREXP_EXP_I16_F16_e64)
	t.onCall(in.FrexpExp, s32, call(a.of(s32)), isa.V_FREXP_EXP_I32_F32_e64)
	t.onCall(in.FrexpExp, s32, call(a.of(s64)), isa.V_FREXP_EXP_I32_F64_e64)
	t.floatCall(in.RsqClamp, one, byType{f32: of(isa.V_RSQ_CLAMP_F32_e64), f64: of(isa.V_RSQ_CLAMP_F64_e64)})
	t.floatCall(in.Fmed3, three, byType{f16: of(isa.V_MED3_F16_e64), f32: of(isa.V_MED3_F32_e64)})
	t.floatCall(in.DivFixup, three, byType{f16: of(isa.V_DIV_FIXUP_F16_gfx9_e64, isa.V_DIV_FIXUP_F16_e64),
		f32: of(isa.V_DIV_FIXUP_F32_e64), f64: of(isa.V_DIV_FIXUP_F64_e64)})
	t.onCall(in.DivFmas, s32, call(a, b, c, d), isa.V_DIV_FMAS_F32_e64).by((*selector).divideFinish)
	t.onCall(in.DivFmas, s64, call(a, b, c, d), isa.V_DIV_FMAS_F64_e64).by((*selector).divideFinish)
	t.codeForCall((*selector).divideScale, in.DivScale)
	t.codeForCall((*selector).classify, in.Class)

	plain := []*pattern{a.where(unmodified), b.where(unmodified), c.where(unmodified)}
	t.floatCall(in.FmadFtz, plain, byType{f32: of(isa.V_MAC_F32_e64)})
	t.floatCall(in.FmadFtz, three,
		byType{f16: of(isa.V_MAD_F16_gfx9_e64, isa.V_MAD_F16_e64), f32: of(isa.V_MAD_F32_e64)})
	t.onCall(in.FmaLegacy, s32, call(plain...), isa.V_FMAC_LEGACY_F32_e64)

	// One instruction for any type that the intrinsic can have, with the arguments in order.
	for _, w := range [...]struct {
		id    target.Intrinsic
		args  []*pattern
		codes []op.Code
	}{
		{in.RcpLegacy, one, of(isa.V_RCP_LEGACY_F32_e64)}, {in.RsqLegacy, one, of(isa.V_RSQ_LEGACY_F32_e64)},
		{in.LogClamp, one, of(isa.V_LOG_CLAMP_F32_e64)}, {in.TrigPreop, two, of(isa.V_TRIG_PREOP_F64_e64)},
		{in.FmulLegacy, two, of(isa.V_MUL_LEGACY_F32_e64)}, {in.FmaLegacy, three, of(isa.V_FMA_LEGACY_F32_e64)},
		{in.Cubeid, three, of(isa.V_CUBEID_F32_e64)}, {in.Cubema, three, of(isa.V_CUBEMA_F32_e64)},
		{in.Cubesc, three, of(isa.V_CUBESC_F32_e64)}, {in.Cubetc, three, of(isa.V_CUBETC_F32_e64)},
		{in.CvtPkrtz, two, of(isa.S_CVT_PK_RTZ_F16_F32, isa.V_CVT_PKRTZ_F16_F32_e64)},
		{in.CvtPknormI16, two, of(isa.V_CVT_PKNORM_I16_F32_e64)},
		{in.CvtPknormU16, two, of(isa.V_CVT_PKNORM_U16_F32_e64)},
		{in.CvtPkI16, two, of(isa.V_CVT_PK_I16_I32_e64)}, {in.CvtPkU16, two, of(isa.V_CVT_PK_U16_U32_e64)},
		{in.CvtPkU8F32, three, of(isa.V_CVT_PK_U8_F32_e64)}, {in.CvtOffF32I4, one, of(isa.V_CVT_OFF_F32_I4_e64)},
		{in.MulU24, two, of(isa.V_MUL_U32_U24_e64)}, {in.MulI24, two, of(isa.V_MUL_I32_I24_e64)},
		{in.MulhiU24, two, of(isa.V_MUL_HI_U32_U24_e64)}, {in.MulhiI24, two, of(isa.V_MUL_HI_I32_I24_e64)},
		{in.Sffbh, one, of(isa.S_FLBIT_I32, isa.V_FFBH_I32_e64)},
		{in.Ubfe, three, of(isa.V_BFE_U32_e64)}, {in.Sbfe, three, of(isa.V_BFE_I32_e64)},
		{in.Perm, three, of(isa.V_PERM_B32_e64)},
		{in.Alignbyte, three, of(isa.V_ALIGNBYTE_B32_opsel_e64, isa.V_ALIGNBYTE_B32_e64)},
		{in.Lerp, three, of(isa.V_LERP_U8_e64)}, {in.MsadU8, three, of(isa.V_MSAD_U8_e64)},
		{in.SadU8, three, of(isa.V_SAD_U8_e64)}, {in.SadHiU8, three, of(isa.V_SAD_HI_U8_e64)},
		{in.SadU16, three, of(isa.V_SAD_U16_e64)},
		{in.QsadPkU16U8, three, of(isa.V_QSAD_PK_U16_U8_e64)}, {in.MqsadPkU16U8, three, of(isa.V_MQSAD_PK_U16_U8_e64)},
		{in.MqsadU32U8, three, of(isa.V_MQSAD_U32_U8_e64)}, {in.SBitreplicate, one, of(isa.S_BITREPLICATE_B64_B32)},
		{in.MbcntLo, two, of(isa.V_MBCNT_LO_U32_B32_e64)}, {in.MbcntHi, two, of(isa.V_MBCNT_HI_U32_B32_e64)},
		{in.Permlane64, one, of(isa.V_PERMLANE64_B32)},
	} {
		t.onCall(w.id, 0, call(w.args...), w.codes...)
	}

	for id, code := range map[target.Intrinsic]op.Code{
		in.WaveReduceAdd: isa.WAVE_REDUCE_ADD_PSEUDO_I32, in.WaveReduceSub: isa.WAVE_REDUCE_SUB_PSEUDO_I32,
		in.WaveReduceMin: isa.WAVE_REDUCE_MIN_PSEUDO_I32, in.WaveReduceMax: isa.WAVE_REDUCE_MAX_PSEUDO_I32,
		in.WaveReduceUmin: isa.WAVE_REDUCE_UMIN_PSEUDO_U32, in.WaveReduceUmax: isa.WAVE_REDUCE_UMAX_PSEUDO_U32,
		in.WaveReduceAnd: isa.WAVE_REDUCE_AND_PSEUDO_B32, in.WaveReduceOr: isa.WAVE_REDUCE_OR_PSEUDO_B32,
		in.WaveReduceXor: isa.WAVE_REDUCE_XOR_PSEUDO_B32,
	} {
		t.codeForCall(direct(of(code), isa.Src0, isa.Src1), id)
	}

	// Without the clamp bit, some dot products have a short form that adds to its result.
	for id, code := range map[target.Intrinsic]op.Code{
		in.Fdot2: isa.V_DOT2C_F32_F16_e32, in.Sdot2: isa.V_DOT2C_I32_I16_e32, in.Sdot4: isa.V_DOT4C_I32_I8_e32,
		in.Sdot8: isa.V_DOT8C_I32_I4_e32, in.Fdot2cF32Bf16: isa.V_DOT2C_F32_BF16_e32,
	} {
		t.onCall(id, s32, call(a, b, c, d), code).
			when(func(_ *selector, m *match) bool { return m.slots[3].Imm() == 0 })
	}

	// Dot products end in their clamp bit.
	for id, codes := range map[target.Intrinsic][]op.Code{
		in.Fdot2: of(isa.V_DOT2_F32_F16), in.Sdot2: of(isa.V_DOT2_I32_I16), in.Udot2: of(isa.V_DOT2_U32_U16),
		in.Sdot4: of(isa.V_DOT4_I32_I8), in.Udot4: of(isa.V_DOT4_U32_U8), in.Sdot8: of(isa.V_DOT8_I32_I4),
		in.Udot8: of(isa.V_DOT8_U32_U4), in.Fdot2F32Bf16: of(isa.V_DOT2_F32_BF16),
		in.Fdot2cF32Bf16: of(isa.V_DOT2_F32_BF16),
	} {
		t.onCall(id, s32, call(a, b, c, d), codes...).by(func(s *selector, m *match, code op.Code) {
			s.replace(m.root, code, wholeLanes, m.slots[:3], field{isa.Clamp, m.slots[3]})
		})
	}
	t.codeForCall(signedDot(isa.V_DOT4_I32_IU8), in.Sdot4)
	t.codeForCall(signedDot(isa.V_DOT8_I32_IU4), in.Sdot8)
	t.codeForCall(mixedSignDot(isa.V_DOT4_I32_IU8), in.Sudot4)
	t.codeForCall(mixedSignDot(isa.V_DOT8_I32_IU4), in.Sudot8)
}

// direct selects an intrinsic whose arguments have the given roles in an instruction. The role m0 goes to that
// register.
func direct(codes []op.Code, roles ...target.Role) rule {
	return func(s *selector, mi *mir.Instr) bool {
		code, first := s.first(codes...), mi.NumDefs()+1
		if !s.has(code) {
			return false
		}
		var fields []field
		for i, role := range roles {
			if o := *mi.Operand(first + i); role == m0 {
				s.setM0(o.Reg())
			} else {
				fields = append(fields, field{role, o})
			}
		}
		s.replace(mi, code, 0, nil, fields...)
		return true
	}
}

// unhurried keeps the load that a rule selects from waiting for memory instructions, until a hazard asks for that.
func unhurried(load rule) rule {
	return func(s *selector, mi *mir.Instr) bool {
		if !load(s, mi) {
			return false
		}
		if at := s.m.Info(mi.Prev().Op).At(isa.WaitVSrc); at >= 0 {
			mi.Prev().Operand(at).SetImm(1)
		}
		return true
	}
}

// m0 is a role that no operand has.
const m0 = ^target.Role(0)

func (t *tables) laneCalls() {
	t.codeForCall((*selector).ballot, in.Ballot)
	t.codeForCall((*selector).compareToMask, in.Icmp, in.Fcmp)
	t.codeForCall((*selector).writeLane, in.Writelane)
	t.codeForCall((*selector).readFirstLane, in.Readfirstlane)
	t.codeForCall(direct(of(isa.V_READLANE_B32), isa.Src0, isa.Src1), in.Readlane)
	t.codeForCall(direct(of(isa.DS_SWIZZLE_B32), isa.VAddr, isa.Offset), in.DSSwizzle)
	t.codeForCall(permuteLanes(isa.DS_PERMUTE_B32), in.DSPermute)
	t.codeForCall(permuteLanes(isa.DS_BPERMUTE_B32), in.DSBpermute)
	t.codeForCall((*selector).moveAmongEight, in.MovDPP8)
	t.codeForCall((*selector).moveAcrossLanes, in.MovDPP, in.UpdateDPP)
	for id, code := range map[target.Intrinsic]op.Code{
		in.WQM: isa.WQM, in.Softwqm: isa.SOFT_WQM, in.WWM: isa.STRICT_WWM, in.StrictWWM: isa.STRICT_WWM,
		in.StrictWQM: isa.STRICT_WQM,
	} {
		t.codeForCall(modeCopy(code), id)
	}
	t.codeForCall(controlFlow(isa.SI_IF_BREAK), in.IfBreak)
	t.codeForCall(controlFlow(isa.SI_END_CF), in.EndCf)
	t.codeForCall(controlFlow(isa.SI_PS_LIVE), in.PsLive)
	t.codeForCall(controlFlow(isa.SI_LIVE_MASK), in.LiveMask)
	t.codeForCall(direct(of(isa.SI_KILL_I1_PSEUDO), isa.Src0), in.Kill)
	t.codeForCall(direct(of(isa.SI_DEMOTE_I1), isa.Src0), in.WQMDemote)

	t.codeForCall(interpolate(isa.V_INTERP_P10_F32_inreg), in.InterpInregP10)
	t.codeForCall(interpolate(isa.V_INTERP_P2_F32_inreg), in.InterpInregP2)
	t.codeForCall(unhurried(direct(of(isa.DS_PARAM_LOAD, isa.LDS_PARAM_LOAD), isa.AttrChan, isa.Attr, m0)),
		in.LDSParamLoad)
	t.codeForCall(unhurried(direct(of(isa.DS_DIRECT_LOAD, isa.LDS_DIRECT_LOAD), m0)), in.LDSDirectLoad)
	t.codeForCall((*selector).export, in.Exp, in.ExpCompr)
	t.codeForCall(direct(of(isa.V_INTERP_MOV_F32), isa.Imm, isa.AttrChan, isa.Attr, m0), in.InterpMov)
	t.codeForCall(direct(of(isa.V_INTERP_P2_F32), isa.Old, isa.Src0, isa.AttrChan, isa.Attr, m0), in.InterpP2)
	t.codeForCall(func(s *selector, mi *mir.Instr) bool {
		code := [...]op.Code{
			isa.V_INTERP_P1_F32, isa.V_INTERP_P1_F32_16bank,
		}[bitIf(s.m.Has(subtarget.LDSBankCount16), 1)]
		return direct(of(code), isa.Src0, isa.AttrChan, isa.Attr, m0)(s, mi)
	}, in.InterpP1)
}

func (t *tables) stateCalls() {
	t.codeForCall((*selector).loneBarrier, in.SBarrier, in.SBarrierSignal, in.SBarrierWait)
	for id, code := range map[target.Intrinsic]op.Code{
		in.SSleep: isa.S_SLEEP, in.SNop: isa.S_NOP, in.SSethalt: isa.S_SETHALT, in.SSetprio: isa.S_SETPRIO,
		in.SIncperflevel: isa.S_INCPERFLEVEL, in.SDecperflevel: isa.S_DECPERFLEVEL, in.SWaitcnt: isa.S_WAITCNT,
		in.SGetreg: isa.S_GETREG_B32, in.SchedBarrier: isa.SCHED_BARRIER, in.IglpOpt: isa.IGLP_OPT,
		in.SBarrierSignal: isa.S_BARRIER_SIGNAL_IMM, in.SBarrierWait: isa.S_BARRIER_WAIT,
		in.STtracedataImm: isa.S_TTRACEDATA_IMM,
		in.SWaitLoadcnt:   isa.S_WAIT_LOADCNT, in.SWaitStorecnt: isa.S_WAIT_STORECNT,
		in.SWaitSamplecnt: isa.S_WAIT_SAMPLECNT,
		in.SWaitBvhcnt:    isa.S_WAIT_BVHCNT, in.SWaitDscnt: isa.S_WAIT_DSCNT, in.SWaitKmcnt: isa.S_WAIT_KMCNT,
		in.SWaitExpcnt: isa.S_WAIT_EXPCNT,
	} {
		t.codeForCall(direct(of(code), isa.Imm), id)
	}
	for id, code := range map[target.Intrinsic]op.Code{
		in.WaveBarrier: isa.WAVE_BARRIER, in.Unreachable: isa.SI_MASKED_UNREACHABLE, in.Endpgm: isa.S_ENDPGM,
		in.SGetpc: isa.S_GETPC_B64_pseudo, in.SMemtime: isa.S_MEMTIME, in.SMemrealtime: isa.S_MEMREALTIME,
		in.SDcacheInv: isa.S_DCACHE_INV, in.SDcacheInvVol: isa.S_DCACHE_INV_VOL, in.SDcacheWb: isa.S_DCACHE_WB,
		in.SDcacheWbVol: isa.S_DCACHE_WB_VOL, in.BufferWbinvl1: isa.BUFFER_WBINVL1,
		in.BufferWbinvl1Sc:  isa.BUFFER_WBINVL1_SC,
		in.BufferWbinvl1Vol: isa.BUFFER_WBINVL1_VOL, in.SGetWaveidInWorkgroup: isa.S_GET_WAVEID_IN_WORKGROUP,
	} {
		t.codeForCall(direct(of(code)), id)
	}
	t.codeForCall(direct(of(isa.S_SENDMSG), isa.Imm, m0), in.SSendmsg)
	t.codeForCall(direct(of(isa.S_SENDMSGHALT), isa.Imm, m0), in.SSendmsghalt)
	t.codeForCall(direct(of(isa.S_TTRACEDATA), m0), in.STtracedata)
	t.codeForCall(direct(of(isa.S_SLEEP_VAR), isa.Src0), in.SSleepVar)
	t.codeForCall(direct(of(isa.SCHED_GROUP_BARRIER), isa.Imm, isa.NoRole, isa.NoRole), in.SchedGroupBarrier)
	t.codeForCall((*selector).subtractClamped, in.GlobalAtomicCsub)
	t.codeForCall((*selector).setRegister, in.SSetreg)
	t.codeForCall((*selector).barrier, in.SBarrier)
	t.codeForCall((*selector).groupStaticSize, in.Groupstaticsize)
	t.codeForCall((*selector).relocatedConstant, in.RelocConstant)
	t.codeForCall((*selector).returnAddress, in.Returnaddress)
}
