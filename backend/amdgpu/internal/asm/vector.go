package asm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// plainEncodings write no modifier that is zero.
var plainEncodings = [...]isa.Encoding{isa.VOP2, isa.VOP3, isa.VOP1, isa.VOPC}

func (p *printer) vector() {
	info := p.info
	writesVCC := slices.Contains(info.ImplicitDefs, isa.VCC) && !info.HasOperand(isa.SDst)
	p.operands(isa.VDst, isa.SDst)
	if writesVCC {
		p.next(p.M.RegName(p.M.VCC()))
	}
	// Most instructions have nothing but sources, or modifiers that are zero.
	modified := !slices.Contains(plainEncodings[:], info.Encoding)
	for i := info.Defs; i < len(info.Operands); i++ {
		desc := &info.Operands[i]
		if desc.Role == isa.Src0 || desc.Role == isa.Src1 || desc.Role == isa.Src2 {
			if p.isNamed(desc) {
				p.source(i, desc.Role)
			}
			continue
		}
		modified = modified || p.imm(desc.Role) != 0
		switch desc.Role {
		case isa.Scale:
			p.separate()
			p.value(i)
		case isa.IndexKey:

			if desc.Class != nil {
				p.operands(isa.IndexKey)
			}
		case isa.Imm:
			switch info.Encoding {
			case isa.VINTRP:
				p.next([...]string{"p10", "p20", "p0"}[p.imm(isa.Imm)%3])
			case isa.VOP3: // v_bitop3's table follows the sources
				if v := p.imm(isa.Imm) & 0xff; v > 10 {
					p.putAll(" bitop3:", hex(uint64(v)))
				} else {
					p.named("bitop3", v)
				}
			default:
				p.operands(isa.Imm)
			}
		case isa.Attr:
			p.next("attr", itoa(p.imm(isa.Attr)), ".", "xyzw"[p.imm(isa.AttrChan)&3:][:1])
		}
	}
	if slices.Contains(info.ImplicitUses, isa.VCC) && !info.IsVOP3() {
		p.next(p.M.RegName(p.M.VCC()))
	}
	if modified {
		p.modifiers()
	}
}

func (p *printer) modifiers() {
	info := p.info
	p.flag(isa.High)
	p.packedModifiers()
	p.flag(isa.Clamp)
	if info.Encoding == isa.VINTERP {
		p.selectHalves()
	}
	p.put([...]string{"", " mul:2", " mul:4", " div:2"}[p.imm(isa.OMod)&3])
	for _, role := range [...]target.Role{isa.CBSZ, isa.ABID, isa.BLGP, isa.ByteSel} {
		p.named(isa.RoleName(role), p.imm(role))
	}
	p.waitFields()
	switch info.Encoding {
	case isa.SDWA:
		p.sdwa()
	case isa.DPP:
		p.dpp()
	}
}

// isNamed reports whether a source has a place of its own in the instruction. Most that are a result too have none.
func (p *printer) isNamed(source *target.OperandDesc) bool {
	return !source.Tied || p.info.Has(isa.Matrix) && p.info.Operation != isa.SparseMFMA ||
		p.info.Defs == 2 && source.TiedTo == 1
}

// extendsSign reports whether the modifier that otherwise negates source i extends the sign of an integer.
func (p *printer) extendsSign(i int) bool {
	return p.info.Encoding == isa.SDWA && !p.info.Types[i].IsFloat() && p.mi.Op != isa.V_CNDMASK_B32_sdwa
}

func (p *printer) waitFields() {
	if p.info.HasOperand(isa.WaitExp) {
		p.putAll(" wait_exp:", itoa(p.imm(isa.WaitExp)))
	}
	if p.info.HasOperand(isa.WaitVSrc) {
		p.putAll(" wait_va_vdst:", itoa(p.imm(isa.WaitVDst)), " wait_vm_vsrc:", itoa(p.imm(isa.WaitVSrc)))
	} else if p.info.HasOperand(isa.WaitVDst) {
		p.putAll(" wait_vdst:", itoa(p.imm(isa.WaitVDst)))
	}
}

func (p *printer) isMix() bool {
	return p.info.Operation == isa.Mix
}

func (p *printer) source(i int, role target.Role) {
	mods := p.imm(role - isa.Src0 + isa.Src0Mods)
	if p.info.Encoding == isa.VOP3P && !p.isMix() {
		mods = 0
	}
	if mods == 0 {
		p.separate()
		p.value(i)
		return
	}
	open, end := "", ""
	if mods&isa.ModAbs != 0 {
		open, end = "|", "|"
	}
	switch {
	case mods&isa.ModNeg == 0:
	case p.extendsSign(i):
		open, end = "sext(", ")"
	case open == "" && !p.mi.Operand(i).IsReg():
		open, end = "neg(", ")"
	default:
		open = "-" + open
	}
	p.next(open)
	p.value(i)
	p.put(end)
}

// bitList writes a modifier that has one bit for each source, unless all have their usual value.
func (p *printer) bitList(name string, bit int64, usual bool, extra ...bool) {
	bits := make([]bool, 0, 4)
	for i := range target.Role(3) {
		if p.info.HasOperand(isa.Src0Mods+i) && !p.info.Operands[p.info.At(isa.Src0+i)].Tied ||
			p.info.Has(isa.Matrix) || p.info.Encoding == isa.VOP3P && p.info.Has(isa.Dot) {
			bits = append(bits, p.imm(isa.Src0Mods+i)&bit != 0)
		}
	}
	p.bits(name, append(bits, extra...), usual)
}

func (p *printer) bits(name string, bits []bool, usual bool) {
	if !slices.Contains(bits, !usual) {
		return
	}
	p.putAll(" ", name, ":[")
	for _, set := range bits {
		p.count(bit(set))
		p.put(",")
	}
	p.out[len(p.out)-1] = ']'
}

func (p *printer) selectHalves() {
	if p.info.HasOperand(isa.OpSel) {
		p.bitList("op_sel", isa.ModOpSel0, false, p.imm(isa.Src0Mods)&isa.ModDstOpSel != 0)
	}
}

func (p *printer) packedModifiers() {
	switch info := p.info; {
	case info.Operation == isa.PermuteLanes && info.HasOperand(isa.FetchInactive):
		p.named("bound_ctrl", p.imm(isa.BoundCtrl)&1)
		p.named("fi", p.imm(isa.FetchInactive)&1)
	case info.Encoding == isa.VOP3 && info.Operation == isa.PermuteLanes:
		p.bits("op_sel", []bool{p.imm(isa.Src0Mods)&isa.ModOpSel0 != 0, p.imm(isa.Src1Mods)&isa.ModOpSel0 != 0}, false)
	case info.Encoding == isa.VOP3 && info.Operation != isa.Cmp && info.Data.IsFloat() && info.Data.Bits <= 8:
		// The number of the byte that is written takes two bits.
		p.bits("op_sel", []bool{false, false, p.imm(isa.Src2Mods)&isa.ModOpSel0 != 0,
			p.imm(isa.Src0Mods)&isa.ModDstOpSel != 0}, false)
	case info.Encoding == isa.VOP3:
		p.selectHalves()
	case info.Encoding == isa.VOP3P:
		if info.HasOperand(isa.OpSel) || info.HasOperand(isa.Scale) {
			p.bitList("op_sel", isa.ModOpSel0, false)
			p.bitList("op_sel_hi", isa.ModOpSel1, !p.isMix())
		}
		p.named("index_key", p.imm(isa.IndexKey)) // zero if it is a register
		if info.HasOperand(isa.NegLo) {
			p.bitList("neg_lo", isa.ModNeg, false)
		}
		if info.HasOperand(isa.NegHi) {
			p.bitList("neg_hi", isa.ModNegHi, false)
		}
	}
}

func (p *printer) sdwa() {
	for role := isa.DstSel; role <= isa.Src1Sel; role++ {
		names := []string{"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"}
		if role == isa.DstUnused {
			names = []string{"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"}
		}
		if p.info.HasOperand(role) {
			p.putAll(" ", isa.RoleName(role), ":", names[p.imm(role)])
		}
	}
}

func (p *printer) dpp() {
	if p.info.HasOperand(isa.DPP8) {
		lanes := make([]string, 8)
		for i := range lanes {
			lanes[i] = itoa(field(p.imm(isa.DPP8), 3*i, 3))
		}
		p.putAll(" dpp8:[", strings.Join(lanes, ","), "]")
		return
	}
	control := p.imm(isa.DPPCtrl)
	fixed := map[int64]string{
		0x130: "wave_shl:1", 0x134: "wave_rol:1", 0x138: "wave_shr:1", 0x13c: "wave_ror:1",
		0x140: "row_mirror", 0x141: "row_half_mirror", 0x142: "row_bcast:15", 0x143: "row_bcast:31",
	}[control]
	counted := map[int64]string{
		0x10: "row_shl:", 0x11: "row_shr:", 0x12: "row_ror:", 0x15: "row_share:", 0x16: "row_xmask:",
	}[control>>4]
	if control>>4 == 0x15 && p.M.Has(subtarget.GFX90AInsts) {
		counted = "row_newbcast:"
	}
	switch {
	case control < 0x100:
		p.out = fmt.Appendf(p.out, " quad_perm:[%d,%d,%d,%d]", control&3, control>>2&3, control>>4&3, control>>6)
	case fixed != "":
		p.putAll(" ", fixed)
	case counted != "":
		p.putAll(" ", counted, itoa(control&15))
	default:
		mir.Refuse(p.mi)
	}
	p.putAll(" row_mask:", hex(uint64(p.imm(isa.RowMask)&15)), " bank_mask:", hex(uint64(p.imm(isa.BankMask)&15)))
	p.named("bound_ctrl", p.imm(isa.BoundCtrl)&1)
}
