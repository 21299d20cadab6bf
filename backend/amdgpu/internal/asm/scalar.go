package asm

import (
	"fmt"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

func (p *printer) scalar() {
	v := p.imm(isa.Imm)
	switch code := p.mi.Op; {
	case code == isa.S_WAITCNT || code == isa.S_WAITCNT_soft:
		p.waitCounts(v)
	case code == isa.S_DELAY_ALU:
		p.delay(v)
	case code == isa.S_ENDPGM && v == 0:
	case code == isa.S_SET_GPR_IDX_ON:
		p.operands(isa.Src0)
		p.next("gpr_idx(", setBits(v, "SRC0", "SRC1", "SRC2", "DST"), ")")
	case strings.HasPrefix(p.info.Name, "S_SENDMSG"):
		p.operands(isa.SDst)
		p.next(p.message(v))
	case code == isa.S_GETREG_B32:
		p.operands(isa.SDst)
		p.next(p.hardwareRegister(v))
	case strings.HasPrefix(p.info.Name, "S_SETREG"):
		p.next(p.hardwareRegister(v))
		if src := p.mi.Operand(0); src.IsImm() {
			p.next()
			p.constant(src.Imm, isa.I32)
		} else {
			p.operands(isa.Src0)
		}
	case code == isa.S_FMAMK_F32:
		p.operands(isa.SDst, isa.Src0, isa.Imm, isa.Src1)
	case p.info.Encoding == isa.SOPK || code == isa.S_CLAUSE || code == isa.S_ROUND_MODE ||
		code == isa.S_WAITCNT_DEPCTR || strings.HasPrefix(p.info.Name, "S_WAIT_"):
		p.operands(isa.SDst, isa.Src0)
		p.next(hex(uint64(uint16(v))))
	case p.info.Encoding == isa.SOPP && !isa.IsInlineInt(v):
		p.next(hex(uint64(uint16(v))))
	default:
		p.operands(isa.SDst, isa.Src0, isa.Src1, isa.Imm, isa.Target)
	}
}

func setBits(v int64, names ...string) string {
	var set []string
	for i, name := range names {
		if v>>i&1 != 0 {
			set = append(set, name)
		}
	}
	return strings.Join(set, ",")
}

func (p *printer) waitCounts(v int64) {
	counts, limits := p.M.DecodeWait(v), p.M.DecodeWait(-1)
	for i, name := range [...]string{" vmcnt(", " expcnt(", " lgkmcnt("} {
		if counts[i] != limits[i] || counts == limits {
			p.put(name, itoa(counts[i]), ")")
		}
	}
}

func (p *printer) delay(v int64) {
	ids := [16]string{
		1: "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3",
		"FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
	}
	p.put(" instid0(", ids[v&15], ")")
	if skip := v >> 4 & 7; skip != 0 {
		p.put(" | instskip(", [8]string{1: "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"}[skip], ")")
	}
	if second := v >> 7 & 15; second != 0 {
		p.put(" | instid1(", ids[second], ")")
	}
}

func (p *printer) message(v int64) string {
	names := map[int64]string{1: "INTERRUPT", 9: "GS_ALLOC_REQ"}
	if p.M.Gen >= subtarget.GFX11 {
		names[3] = "DEALLOC_VGPRS"
		names[128] = "RTN_GET_DOORBELL"
		names[129] = "RTN_GET_DDID"
		names[130] = "RTN_GET_TMA"
		names[131] = "RTN_GET_REALTIME"
	} else if kind, action := v&15, v>>4&7; v < 0x400 && (kind == 2 || kind == 3) && action > 0 && action < 4 {
		return fmt.Sprintf("sendmsg(MSG_%s, GS_OP_%s, %d)", [...]string{"GS", "GS_DONE"}[kind-2],
			[...]string{"CUT", "EMIT", "EMIT_CUT"}[action-1], v>>8)
	} else {
		names[3] = "GS_DONE, GS_OP_NOP"
		names[4] = "SAVEWAVE"
		names[10] = "GET_DOORBELL"
	}
	if name, ok := names[v]; ok {
		return "sendmsg(MSG_" + name + ")"
	}
	return itoa(v)
}

// hardwareRegisters lists the names of s_getreg's registers, and the generations that know each.
var hardwareRegisters = map[int64]struct {
	name     string
	from, to subtarget.Generation
}{
	1: {"MODE", 6, 12}, 2: {"STATUS", 6, 12}, 3: {"TRAPSTS", 6, 11}, 4: {"HW_ID", 6, 9}, 5: {"GPR_ALLOC", 6, 12},
	6: {"LDS_ALLOC", 6, 12}, 7: {"IB_STS", 6, 12}, 15: {"SH_MEM_BASES", 9, 11}, 20: {"FLAT_SCR_LO", 10, 11},
	21: {"FLAT_SCR_HI", 10, 11}, 23: {"HW_ID1", 10, 12}, 24: {"HW_ID2", 10, 12},
}

func (p *printer) hardwareRegister(v int64) string {
	name := itoa(v & 63)
	if known, ok := hardwareRegisters[v&63]; ok && p.M.Gen >= known.from && p.M.Gen <= known.to {
		name = "HW_REG_" + known.name
	}
	if offset, width := v>>6&31, v>>11&31+1; offset != 0 || width != 32 {
		name += ", " + itoa(offset) + ", " + itoa(width)
	}
	return "hwreg(" + name + ")"
}
