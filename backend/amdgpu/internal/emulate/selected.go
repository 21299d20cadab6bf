package emulate

import (
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/mirtext"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

var formSuffixes = strings.NewReplacer("_gfx9", "", "_gfx11", "", "_pseudo", "", "_opsel", "", "_term", "", "_soft", "",
	"_sideeffects", "", "_e32", "", "_e64", "", "_t16", "", "_fake16", "", "_NUM", "", "_mode", "", "_return", "")

var encodingUnits = map[isa.Encoding]unit{
	isa.VOP3P: packedALU, isa.SMEM: scalarMemory, isa.DS: localMemory, isa.MUBUF: bufferMemory,
	isa.Flat: flatMemory, isa.Global: globalMemory, isa.Scratch: scratchMemory,
}

// selected reads a selected instruction of MIR, or gives nil.
func (p *mirProgram) selected(mi *mir.Instr, f *interp.MIRFunction) *instr {
	info := isa.For(p.st).Info(mi.Op)
	in := &instr{
		name: formSuffixes.Replace(info.Base), unit: encodingUnits[info.Encoding],
		text:  func() string { return mirtext.Instr(p.f, mi) },
		short: info.Encoding == isa.SOPK, keepsHalf: p.st.Gen >= subtarget.GFX10 || info.HasOperand(isa.OpSel),
	}
	switch {
	case info.Encoding == isa.DPP || info.Encoding == isa.MIMG || info.Encoding == isa.MTBUF ||
		strings.Contains(info.Name, "TFE") || strings.Contains(in.name, "FORMAT") ||
		strings.Contains(in.name, "PERMLANE"):
		return nil
	case in.unit == scalarALU && !info.Has(isa.SALU):
		in.unit = vectorALU
	}
	if rest, ok := strings.CutPrefix(in.name, "V_CMPX_"); ok {
		in.name, in.setsExec = "V_CMP_"+strings.TrimSuffix(rest, "_nosdst"), true
		if p.st.Gen >= subtarget.GFX10 {
			in.carry = physical(isa.Null)
		}
	}
	if info.Encoding == isa.SDWA {
		in.sdwa = &selections{}
	}
	var mods int64
	for i, desc := range info.Operands {
		switch o := p.operand(mi.Operand(i)); desc.Role {
		case isa.Target:
			in.label = f.Block(mi.Operand(i).Block())
		case isa.Src0Mods, isa.Src1Mods, isa.Src2Mods:
			mods = o.imm
		case isa.Src0, isa.Src1, isa.Src2, isa.Imm, isa.Old:
			if desc.Role == isa.Old {
				in.old = o
			}
			o.mods, mods = in.sourceModifiers(mods), 0
			in.sources = append(in.sources, o)
		default:
			in.take(desc.Role, o)
		}
	}
	for i := mi.NumExplicit(); i < mi.Len(); i++ {
		if _, tied := mi.Operand(i).TiedTo(); tied && mi.Operand(i).IsUse() {
			in.old = p.register(mi.Operand(i))
		}
	}
	both := strings.Contains(info.Name, "BOTHEN")
	in.byOffset, in.byIndex = both || strings.Contains(info.Name, "OFFEN"), both || strings.Contains(info.Name, "IDXEN")
	in.by64 = strings.Contains(info.Name, "ADDR64")
	in.private = len(mi.Mem) > 0 && mi.Mem[0].AddrSpace == addrspace.Private
	return in
}

// sourceModifiers reads those of the next source. MIR gives some bits several meanings.
func (in *instr) sourceModifiers(bits int64) (mods modifiers) {
	for _, m := range [...]struct {
		bit     int64
		meaning modifiers
	}{{isa.ModNeg, negated}, {isa.ModAbs, absolute}, {isa.ModOpSel0, fromHigh}, {isa.ModOpSel1, highFromHigh}} {
		if bits&m.bit != 0 {
			mods |= m.meaning
		}
	}
	o, i := operationOf(in), len(in.sources)
	switch {
	case in.unit == packedALU && mods&absolute != 0:
		return mods&^absolute | highNegated
	case in.unit != packedALU && i == 0 && bits&isa.ModDstOpSel != 0:
		in.toHighHalf = true
	case in.sdwa != nil && mods != 0 && o != nil && i < len(o.sources) && !o.sources[i].isFloat() &&
		in.name != "V_CNDMASK_B32":
		return extended
	}
	return mods
}

func selection(sel int64) field {
	switch {
	case sel == isa.SelDword:
		return field{0, 32}
	case sel >= isa.SelWord0:
		return field{16 * int(sel-isa.SelWord0), 16}
	}
	return field{8 * int(sel), 8}
}

var outputScales = [...]float64{0, 2, 4, 0.5}

// take gives an operand its place by its role.
func (in *instr) take(role target.Role, o operand) {
	switch role {
	case isa.VDst:
		in.result = o
	case isa.SDst:
		in.carry = o
		if in.result.kind == absent {
			in.result = o
		}
	case isa.Clamp:
		in.clamp = o.imm != 0
	case isa.OMod:
		in.scale = outputScales[o.imm&3]
	case isa.DstSel:
		in.sdwa.result = selection(o.imm)
	case isa.DstUnused:
		in.sdwa.rest = rest(o.imm)
	case isa.Src0Sel:
		in.sdwa.sources[0] = selection(o.imm)
	case isa.Src1Sel:
		in.sdwa.sources[1] = selection(o.imm)
	case isa.VAddr:
		in.address = o
	case isa.SAddr, isa.SBase, isa.SRsrc:
		in.base = o
	case isa.SOffset:
		in.scalarOffset = o
	case isa.VData:
		in.data = o
	case isa.Data1:
		in.data1 = o
	case isa.Offset:
		in.offset = o.imm
	case isa.Offset1:
		in.offset1 = o.imm
	case isa.GDS:
		in.gds = o.imm != 0
	}
}

func (p *mirProgram) operand(o *mir.Operand) operand {
	switch o.Kind {
	case mir.KindReg:
		return p.register(o)
	case mir.KindImm, mir.KindSubReg:
		return number(o.Imm())
	case mir.KindFrameIndex:
		return number(int64(p.FrameObject(int(o.Imm()))))
	case mir.KindBlock:
	default:
		interp.Halt(interp.Unsupported, "%s", mirtext.Instr(p.f, o.Parent()))
	}
	return operand{}
}
