package emulate

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// instructionFor lists the intrinsics and generic instructions that are defined as what an instruction computes.
// "#" is the width of the first operand.
var instructionFor = map[string]string{
	"ubfe": "V_BFE_U#", "sbfe": "V_BFE_I#", "perm": "V_PERM_B32", "alignbyte": "V_ALIGNBYTE_B32", "sffbh": "V_FFBH_I#",
	"mul.u24": "V_MUL_U32_U24", "mul.i24": "V_MUL_I32_I24", "mulhi.u24": "V_MUL_HI_U32_U24",
	"mulhi.i24": "V_MUL_HI_I32_I24",
	"mbcnt.lo":  "V_MBCNT_LO_U32_B32", "mbcnt.hi": "V_MBCNT_HI_U32_B32", "class": "V_CMP_CLASS_F#",
	"udot2": "V_DOT2_U32_U16", "sdot2": "V_DOT2_I32_I16", "udot4": "V_DOT4_U32_U8", "sdot4": "V_DOT4_I32_I8",
	"fdot2": "V_DOT2_F32_F16",
	"udot8": "V_DOT8_U32_U4", "sdot8": "V_DOT8_I32_I4", "cvt.pk.i16": "V_CVT_PK_I16_I32",
	"cvt.pk.u16": "V_CVT_PK_U16_U32",
	"cvt.pkrtz":  "V_CVT_PKRTZ_F16_F32", "fract": "V_FRACT_F#", "frexp.mant": "V_FREXP_MANT_F#",
	"frexp.exp": "V_FREXP_EXP_I32_F#",
	"div.fmas":  "V_DIV_FMAS_F#", "div.fixup": "V_DIV_FIXUP_F#", "div.scale": "V_DIV_SCALE_F#",
	"sin": "V_SIN_F#", "cos": "V_COS_F#", "exp2": "V_EXP_F#", "log": "V_LOG_F#", "fmed3": "V_MED3_F#",
	"trig.preop": "V_TRIG_PREOP_F64", "lerp": "V_LERP_U8", "msad.u8": "V_MSAD_U8",
	"sad.u8": "V_SAD_U8", "sad.hi.u8": "V_SAD_HI_U8", "sad.u16": "V_SAD_U16",
	"cubeid": "V_CUBEID_F32", "cubesc": "V_CUBESC_F32", "cubetc": "V_CUBETC_F32", "cubema": "V_CUBEMA_F32",
	"sudot4": "V_DOT4_I32_IU8", "sudot8": "V_DOT8_I32_IU4", "bitop3": "V_BITOP3_B#", "fma.legacy": "V_FMA_LEGACY_F#",
	"cvt.pknorm.i16": "V_CVT_PKNORM_I16_F32", "cvt.pknorm.u16": "V_CVT_PKNORM_U16_F32",
	"s.wqm": "S_WQM_B#", "s.quadmask": "S_QUADMASK_B#", "s.bitreplicate": "S_BITREPLICATE_B64_B32",

	"G_AMDGPU_FFBH_U32": "S_FLBIT_I32_B#", "G_AMDGPU_FFBL_B32": "S_FF1_I32_B#", "G_AMDGPU_RCP_IFLAG": "V_RCP_F#",
	"G_AMDGPU_CVT_F32_UBYTE0": "V_CVT_F32_UBYTE0", "G_AMDGPU_CVT_F32_UBYTE1": "V_CVT_F32_UBYTE1",
	"G_AMDGPU_CVT_F32_UBYTE2": "V_CVT_F32_UBYTE2", "G_AMDGPU_CVT_F32_UBYTE3": "V_CVT_F32_UBYTE3",
	"G_AMDGPU_CVT_PK_I16_I32": "V_CVT_PK_I16_I32", "G_AMDGPU_FMIN_LEGACY": "V_MIN_LEGACY_F#",
	"G_AMDGPU_FMAX_LEGACY": "V_MAX_LEGACY_F#",
	"G_AMDGPU_SMED3":       "V_MED3_I#", "G_AMDGPU_UMED3": "V_MED3_U#", "G_AMDGPU_FMED3": "V_MED3_F#",
	"G_AMDGPU_MAD_U64_U32": "V_MAD_U64_U32", "G_AMDGPU_MAD_I64_I32": "V_MAD_I64_I32",
}

// viaInstruction applies an operation. An operand after its sources is its carry or its clamp.
func (m *machine) viaInstruction(o *interp.Op, name string) interp.Step {
	operation := alu()[strings.Replace(name, "#", strconv.Itoa(o.Src[0].Size()), 1)]
	if name == "V_FREXP_EXP_I32_F#" && o.Src[0].Size() == 16 {
		operation = alu()["V_FREXP_EXP_I16_F16"]
	}
	if operation == nil || operation.result.width != 0 && operation.result.width != o.Dst[0].Size() {
		return nil
	}
	in, x := o.In, &args{operation: operation}
	switch last := len(operation.sources) - 1; {
	case name == "V_DIV_SCALE_F#":
		// The intrinsic has the numerator, the denominator, and which of them to scale.
		in = []interp.Reg{o.In[bit(o.Imm(2) == 0)], o.In[1], o.In[0]}
	case strings.Contains(name, "_IU"):
		// Each factor follows whether it is signed.
		in, x.table = []interp.Reg{o.In[1], o.In[3], o.In[4], o.In[5]}, bit(o.Imm(0) != 0)|bit(o.Imm(2) != 0)<<1
	case name == "V_BITOP3_B#":
		in, x.table = in[:3], uint64(o.Imm(3))
	case o.Src[last].Size() < operation.sources[last].width:
		return nil
	}
	// The intrinsics of scalar instructions take one value for the wave, and say nothing of lanes that disagree.
	onWave := strings.HasPrefix(name, "S_") && !strings.HasPrefix(o.Name, "G_AMDGPU")
	return func(w *interp.Wave) {
		disagree := onWave && !w.Uniform(in[0]).Defined()
		for i, lane := range w.Active() {
			x.mode, x.lane = m.mode, lane
			loose, poison := disagree, false
			for n, r := range in {
				loose, poison = loose || !r[i].Defined(), poison || r[i].Poison
				if n >= len(x.sources) {
					x.carry, x.clamp = r[i].Uint()&1 != 0, r[i].Uint()&1 != 0 && !x.carryIn
				} else {
					x.set(n, r[i].Uint())
					if x.sources[n].isFloat() && x.result.width > 0 {
						// The median of a NaN depends on the generation.
						loose = loose || m.unsure(o, x.sources[n], r[i].Uint()) ||
							name == "V_MED3_F#" && x.layout().IsNaN(r[i].Uint())
					}
				}
			}
			// The scalar and the vector unit differ on a field beyond the register.
			loose = loose || strings.HasPrefix(name, "V_BFE") && max(x.b, x.c) >= 32
			v, last := x.compute(0), len(o.Out)-1
			if k := x.result; k.isFloat() {
				loose = loose || m.unsure(o, k, v) || interp.LayoutOf(k.format()).IsNaN(v)
				// The sine of a half or whole turn is a zero of no stated sign, and compilers negate the angle.
				sign := interp.LayoutOf(k.format()).Sign
				loose = loose || name == "V_SIN_F#" && v&^sign == 0 && x.a&^sign != 0
			}
			o.Out[0][i] = interp.Word(o.Dst[0].Size(), v).Unless(loose).PoisonIf(poison)
			if x.carryOut {
				o.Out[last][i] = interp.Word(o.Dst[last].Size(), bit(x.carry)).Unless(loose).PoisonIf(poison)
			}
		}
	}
}

// unsure reports whether the compiler need not treat a float as the hardware does.
func (m *machine) unsure(o *interp.Op, k kind, v uint64) bool {
	l := interp.LayoutOf(k.format())
	return l.IsSignalling(v) || l.IsDenormal(v) && (o.FlushSingle || o.FlushOthers) ||
		o.Has(mir.NoNaNs|mir.NoInfs) && v&l.Inf == l.Inf || o.Has(mir.NoSignedZeros) && v&^l.Sign == 0
}

// estimate is an approximation that the compiler may also fold exactly, or merge with a neighbour.
func estimate(name string) interp.Rule {
	f := transcendentals[name]
	return interp.FloatRule{
		F: func(_ mir.FloatFormat, a, _, _ float64) float64 { return f(a) }, Operands: 1, Monotone: true, Flushes: true,
		Ulps: func(e *interp.Element, a, _, _ float64) int {
			if !e.A.Defined() && !interp.Moderate(e.Src[0], a) {
				return interp.Any
			}
			return 1
		},
	}.Rule()
}

// perLane is a value that the launch fixes.
func perLane(f func(lane int) uint64) interp.Rule {
	return func(e *interp.Element) interp.Value { return interp.Word(e.Width, f(e.Lane)) }
}

func fixed(v uint64) interp.Rule { return perLane(func(int) uint64 { return v }) }

func undefined(e *interp.Element) interp.Value { return interp.Junk(e.Width).PoisonIf(true) }

func inAperture(aperture uint64) interp.Rule {
	return func(e *interp.Element) interp.Value {
		return interp.Bool(e.A.Uint()>>32 == aperture).Unless(!e.Defined())
	}
}

// rule gives the meaning of an operation that each lane does by itself, or nil.
func (m *machine) rule(o *interp.Op, name string) interp.Rule {
	axis := int(name[len(name)-1] - 'x')
	switch name {
	case "rcp", "rsq", "sqrt":
		return estimate(strings.ToUpper(name))
	case "fmad.ftz":
		return interp.RuleFor(op.G_FMAD)
	case "fmul.legacy":
		return interp.FloatRule{F: func(_ mir.FloatFormat, a, b, _ float64) float64 {
			return legacyProduct(a, b)
		}, Operands: 2, Fuses: true}.Rule()
	case "rsq.clamp":
		return interp.FloatRule{Operands: 1, Flushes: true, F: func(f mir.FloatFormat, a, _, _ float64) float64 {
			largest := f.Decode(interp.LayoutOf(f).Inf - 1)
			return max(min(1/math.Sqrt(a), largest), -largest)
		}, Ulps: func(_ *interp.Element, a, _, _ float64) int { return 1 - 2*int(bit(!(a > 0))) }}.Rule()
	case "G_AMDGPU_CLAMP":
		return interp.FloatRule{F: func(_ mir.FloatFormat, a, _, _ float64) float64 {
			return m.mode.clampFloat(a)
		}, Operands: 1, Monotone: true}.Rule()
	case "G_AMDGPU_S_MUL_U64_U32", "G_AMDGPU_S_MUL_I64_I32":
		// The operands are promised to be extensions.
		return func(e *interp.Element) interp.Value {
			fits := func(v interp.Value) bool {
				return v.Slice(0, 32).Extend(64, strings.HasSuffix(name, "I32")).Uint() == v.Uint()
			}
			return interp.RuleFor(op.G_MUL)(e).PoisonIf(!fits(e.A) || !fits(e.B))
		}
	case "G_AMDGPU_COPY_VCC_SCC":
		return func(e *interp.Element) interp.Value { return e.A.Slice(0, 1) }
	case "G_AMDGPU_WAVE_ADDRESS":
		return func(e *interp.Element) interp.Value {
			return interp.Word(e.Width, e.A.Uint()/uint64(m.waveSize)).Unless(!e.Defined())
		}
	case "is.shared":
		return inAperture(localAperture)
	case "is.private":
		return inAperture(privateAperture)
	case "wqm", "softwqm", "wwm", "strict.wwm", "strict.wqm":
		return func(e *interp.Element) interp.Value { return e.A }
	case "s.memtime", "s.memrealtime", "s.getreg", "s.getpc":
		return func(e *interp.Element) interp.Value { return interp.Junk(e.Width) }
	case "ps.live", "live.mask":
		return fixed(1)
	case "wavefrontsize":
		return fixed(uint64(m.waveSize))
	}
	if !m.launched || m.isShader() {
		return nil
	}
	// A kernel is given the first ID of each kind in any case.
	if m.fn.Attrs.Has("amdgpu-no-"+strings.ReplaceAll(name, ".", "-")) && (axis != 0 || !m.isKernel()) {
		return undefined
	}
	switch name {
	case "workitem.id.x", "workitem.id.y", "workitem.id.z":
		return perLane(func(lane int) uint64 { return m.workItem(axis, lane) })
	case "workgroup.id.x", "workgroup.id.y", "workgroup.id.z":
		return perLane(func(int) uint64 { return m.workGroup()[axis] })
	case "dispatch.id":
		return fixed(dispatchID)
	case "dispatch.ptr":
		return fixed(dispatchPacket)
	case "queue.ptr":
		return fixed(queue)
	case "kernarg.segment.ptr":
		if m.isKernel() && m.explicitBytes == 0 {
			return undefined // there may be no segment
		}
		return fixed(kernelArguments * bit(m.isKernel()))
	case "implicitarg.ptr":
		return fixed(m.implicitAddress())
	}
	return nil
}

// cast converts a pointer. The null pointer of local and private memory is all ones.
func (m *machine) cast(o *interp.Op) interp.Rule {
	apertures := map[int]uint64{addrspace.Local: localAperture, addrspace.Private: privateAperture}
	from, to := o.Src[0], o.Dst[0]
	var f func(p uint64) uint64
	switch {
	case from.Bits > 64 || to.Bits > 64:
		return nil
	case from.Bits == 64 && (to.Bits == 64 || to.Space == addrspace.Constant32):
		f = func(p uint64) uint64 { return p }
	case from.Space == addrspace.Constant32 && to.Bits == 64:
		f = func(p uint64) uint64 { return uint64(m.info.HighAddressBits)<<32 | p }
	case from.Space == addrspace.Flat && apertures[to.Space] != 0:
		f = func(p uint64) uint64 { return p - bit(p == 0) }
	case to.Space == addrspace.Flat && apertures[from.Space] != 0 && (m.st.Has(subtarget.ApertureRegs) || m.launched):
		f = func(p uint64) uint64 { return (apertures[from.Space]<<32 | p) * bit(p != 0xffffffff) }
	default:
		return nil
	}
	return func(e *interp.Element) interp.Value { return interp.Word(e.Width, f(e.A.Uint())).Unless(!e.Defined()) }
}

// withoutEffect lists the intrinsics that only affect timing or caches.
var withoutEffect = strings.Fields(`s.sleep wave.barrier sched.barrier sched.group.barrier iglp.opt s.setprio s.nop
	s.waitcnt s.wait.loadcnt s.wait.storecnt s.wait.dscnt s.wait.kmcnt s.wait.expcnt s.wait.samplecnt s.wait.bvhcnt
	s.dcache.inv s.dcache.inv.vol s.dcache.wb buffer.wbinvl1 buffer.wbinvl1.vol buffer.wbinvl1.sc s.incperflevel
	s.decperflevel`)

// makeDescriptor puts together a base, a stride, a count of records and flags.
func makeDescriptor(o *interp.Op) interp.Step {
	if o.Dst[0].Size() != 128 {
		return nil
	}
	return func(w *interp.Wave) {
		for i := range w.Active() {
			o.Out[0][i] = interp.Concat(o.In[0][i].Slice(0, 48), o.In[1][i], o.In[2][i].Slice(0, 32), o.In[3][i])
		}
	}
}

// Operation gives the step of an intrinsic or of one of the target's generic instructions, or nil.
func (m *machine) Operation(o *interp.Op) interp.Step {
	name := strings.TrimPrefix(o.Name, "amdgcn.")
	if longer := name + "." + o.Next; instructionFor[longer] != "" || interpolations[longer] != "" {
		name = longer
	}
	var rule interp.Rule
	switch {
	case o.Code == op.G_ADDRSPACE_CAST:
		rule = m.cast(o)
	case o.Code == op.G_FENCE:
		return m.fence(o)
	case o.Name == interp.StoreAnywhere:
		return m.storeAnywhere(o)
	case o.Name == interp.InlineAsm:
		return m.inlineAssembly(o)
	case name == o.Name && !strings.HasPrefix(name, "G_"):
		return nil
	case instructionFor[name] != "":
		return m.viaInstruction(o, instructionFor[name])
	case slices.Contains(withoutEffect, name):
		return func(*interp.Wave) {}
	case name == "s.barrier" || name == "s.barrier.signal" || name == "s.barrier.wait":
		return m.barrierIntrinsic(o, name)
	case name == "addrspacecast.nonnull":
		rule = m.cast(o)
	case name == "s.setreg":
		return m.setRegisterIntrinsic(o)
	case name == "s.sendmsg" || name == "s.sendmsghalt":
		return m.message(o)
	case name == "exp" || name == "exp.compr":
		return m.export(o, name == "exp.compr")
	case interpolations[name] != "":
		return m.interpolation(o, name)
	case strings.HasPrefix(name, "image."):
		return m.image(o, name)
	case hasAnyPrefix(name, "mfma.", "smfmac.", "wmma.", "swmmac."):
		return m.matrix(o, name)
	case name == "make.buffer.rsrc":
		return makeDescriptor(o)
	case strings.Contains(strings.ToLower(name), "buffer"):
		return m.buffer(o, name)
	case name == "G_AMDGPU_ATOMIC_CMPXCHG":
		return m.packedExchange(o)
	case name == "global.atomic.csub":
		return o.Atomic(op.G_ATOMICRMW_USUB_SAT, o.Through(m, 0), o.Src[1], o.In[1])
	default:
		if rule = m.rule(o, name); rule == nil {
			return m.acrossLanes(o, name)
		}
	}
	if rule == nil {
		return nil
	}
	return rule.Apply(o)
}

// packedExchange has the new value and the expected one in a vector.
func (m *machine) packedExchange(o *interp.Op) interp.Step {
	t := o.Dst[0]
	expected, replacement := o.NewReg(), o.NewReg()
	exchange := o.Atomic(op.G_ATOMIC_CMPXCHG, o.Through(m, 0), t, expected, replacement)
	return func(w *interp.Wave) {
		for i := range w.Active() {
			replacement[i], expected[i] = o.In[1][i].Slice(0, t.Size()), o.In[1][i].Slice(t.Size(), t.Size())
		}
		exchange(w)
	}
}
