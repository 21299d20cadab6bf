package asm

import (
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
)

func (p *printer) scalar() {
	v := p.imm(isa.Imm)
	switch code := p.mi.Op; {
	case code == isa.S_WAITCNT || code == isa.S_WAITCNT_soft:
		p.waitCounts(v)
	case code == isa.S_DELAY_ALU:
		p.delay(v)
	case code == isa.S_ENDPGM:
		if v != 0 {
			p.next(itoa(v))
		}
	case code == isa.S_SET_GPR_IDX_ON:
		p.operands(isa.Src0)
		p.next("gpr_idx(", setBits(v, "SRC0", "SRC1", "SRC2", "DST"), ")")
	case p.info.Operation == isa.SendMessage:
		p.operands(isa.SDst)
		p.next(p.message(v))
	case code == isa.S_GETREG_B32:
		p.operands(isa.SDst)
		p.next(p.hardwareRegister(v))
	case p.info.Operation == isa.SetRegister:
		p.next(p.hardwareRegister(v))
		if src := p.mi.Operand(0); src.IsImm() {
			p.separate()
			p.constant(src.Imm(), isa.I32)
		} else {
			p.operands(isa.Src0)
		}
	case code == isa.S_FMAMK_F32:
		p.operands(isa.SDst, isa.Src0, isa.Imm, isa.Src1)
	case code == isa.S_CALL_B64:
		p.operands(isa.SDst, isa.Target)
	case code == isa.S_BARRIER_SIGNAL_M0 || code == isa.S_GET_BARRIER_STATE_M0:
		p.operands(isa.SDst)
		p.next("m0")
	case p.immediateIsHex(v):
		p.operands(isa.SDst, isa.Src0)
		p.next(hex(uint64(uint16(v))))
	default:
		p.operands(isa.SDst, isa.Src0, isa.Src1, isa.Imm, isa.Target)
	}
}

// immediateIsHex reports whether the 16-bit immediate of a scalar instruction is written in hexadecimal.
func (p *printer) immediateIsHex(v int64) bool {
	switch p.mi.Op {
	case isa.S_CLAUSE, isa.S_ROUND_MODE, isa.S_WAITCNT_DEPCTR, isa.S_WAIT_EVENT, isa.S_INST_PREFETCH,
		isa.S_TTRACEDATA_IMM:
		return true
	}
	return p.info.Encoding == isa.SOPK || p.info.Operation == isa.Wait ||
		p.info.Encoding == isa.SOPP && !isa.IsInlineInt(v)
}

// field gives the bits of v from bit low on.
func field(v int64, low, width int) int64 { return v >> low & (1<<width - 1) }

func setBits(v int64, names ...string) string {
	var set []string
	for i, name := range names {
		if field(v, i, 1) != 0 {
			set = append(set, name)
		}
	}
	return strings.Join(set, ",")
}

// waitCounts names the counters that an s_waitcnt waits for, or all if it waits for none.
func (p *printer) waitCounts(v int64) {
	counts, limits := p.M.DecodeWait(v), p.M.DecodeWait(-1)
	for i, name := range [...]string{" vmcnt(", " expcnt(", " lgkmcnt("} {
		if counts[i] != limits[i] || counts == limits {
			p.put(name)
			p.count(counts[i])
			p.put(")")
		}
	}
}

var (
	delayCauses = [16]string{
		"NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2",
		"TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
	}
	delaySkips = [8]string{"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"}
)

// delay writes what the next instruction waits for, and what a later one does.
func (p *printer) delay(v int64) {
	separator := " "
	part := func(name string, value int64, names []string) {
		if value != 0 {
			p.putAll(separator, name, names[value], ")")
			separator = " | "
		}
	}
	part("instid0(", field(v, 0, 4), delayCauses[:])
	part("instskip(", field(v, 4, 3), delaySkips[:])
	part("instid1(", field(v, 7, 4), delayCauses[:])
	if separator == " " {
		p.put(" 0")
	}
}
