package asm

import (
	"math/bits"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func signedHex(v int64) string {
	if v < 0 {
		return "-" + hex(uint64(-v))
	}
	return hex(uint64(v))
}

func (p *printer) scalarMemory() {
	p.operands(isa.SDst, isa.SBase, isa.SOffset)
	switch offset := signedHex(p.imm(isa.Offset)); {
	case !p.info.HasOperand(isa.Offset):
	case p.info.HasOperand(isa.SOffset):
		p.put(" offset:", offset)
	default:
		p.next(offset)
	}
	p.cachePolicy()
}

func (p *printer) local() {
	p.operands(isa.VDst, isa.VAddr, isa.VData, isa.Data1)
	switch offset := p.imm(isa.Offset) & 0xffff; {
	case p.info.HasOperand(isa.Offset1):
		p.named("offset0", offset)
		p.named("offset1", p.imm(isa.Offset1))
	case p.mi.Op == isa.DS_SWIZZLE_B32 && offset != 0:
		p.put(" offset:", swizzle(offset))
	default:
		p.named("offset", offset)
	}
	p.flag(isa.GDS)
	if strings.HasPrefix(p.info.Name, "DS_GWS") || p.mi.Op == isa.DS_ORDERED_COUNT {
		p.put(" gds")
	}
}

func swizzle(v int64) string {
	and := v & 31
	or := v >> 5 & 31
	xor := v >> 10 & 31
	switch group := 32 - and; {
	case v&0xff00 == 0x8000:
		return "swizzle(QUAD_PERM," + itoa(v&3) + "," + itoa(v>>2&3) + "," + itoa(v>>4&3) + "," + itoa(v>>6&3) + ")"
	case v&0x8000 != 0:
		return itoa(v)
	case and == 31 && or == 0 && bits.OnesCount64(uint64(xor)) == 1:
		return "swizzle(SWAP," + itoa(xor) + ")"
	case and == 31 && or == 0 && xor > 0 && xor&(xor+1) == 0:
		return "swizzle(REVERSE," + itoa(xor+1) + ")"
	case group > 1 && group&(group-1) == 0 && or < group && xor == 0:
		return "swizzle(BROADCAST," + itoa(group) + "," + itoa(or) + ")"
	}
	var mask []byte
	for i := 4; i >= 0; i-- {
		mask = append(mask, "0pi1"[(or^xor)>>i&1<<1|((and|or)^xor)>>i&1])
	}
	return `swizzle(BITMASK_PERM,"` + string(mask) + `")`
}

func (p *printer) flat() {
	if p.info.HasOperand(isa.Offset) {
		p.operands(isa.VDst)
		p.orOff(isa.VAddr)
		p.operands(isa.VData)
		if p.info.Encoding != isa.Flat {
			p.orOff(isa.SAddr)
		}
		p.named("offset", p.imm(isa.Offset))
	}
	p.cachePolicy()
}

func (p *printer) data() {
	p.operands(isa.VDst)
	if p.written == 0 {
		p.operands(isa.VData)
	}
}

func (p *printer) buffer() {
	if p.info.HasOperand(isa.SRsrc) {
		p.data()
		p.orOff(isa.VAddr)
		p.operands(isa.SRsrc, isa.SOffset)
	}
	if format := p.imm(isa.Format); p.info.HasOperand(isa.Format) && format != 1 {
		p.put(" format:", p.bufferFormat(format))
	}
	for _, mode := range [...][2]string{{"_IDXEN", " idxen"}, {"_OFFEN", " offen"}, {"_BOTHEN", " idxen offen"}} {
		if strings.Contains(p.info.Name, mode[0]) {
			p.put(mode[1])
		}
	}
	p.named("offset", p.imm(isa.Offset))
	p.cachePolicy()
	if strings.Contains(p.info.Name, "_TFE") {
		p.put(" tfe")
	}
}

// bufferFormat names the formats of GFX9, which has a field for the layout and one for the kind of number.
func (p *printer) bufferFormat(format int64) string {
	layouts := strings.Fields(
		"INVALID 8 16 8_8 32 16_16 10_11_11 11_11_10 10_10_10_2 2_10_10_10 8_8_8_8 32_32 16_16_16_16 32_32_32 " +
			"32_32_32_32 RESERVED_15")
	numbers := strings.Fields("UNORM SNORM USCALED SSCALED UINT SINT RESERVED_6 FLOAT")
	if p.M.Gen >= subtarget.GFX10 || format > 127 {
		return itoa(format)
	}
	var names []string
	if format&15 != 1 {
		names = append(names, "BUF_DATA_FORMAT_"+layouts[format&15])
	}
	if format>>4 != 0 {
		names = append(names, "BUF_NUM_FORMAT_"+numbers[format>>4])
	}
	return "[" + strings.Join(names, ",") + "]"
}

func (p *printer) image() {
	p.data()
	first, end := p.info.At(isa.VAddr), p.info.At(isa.SRsrc)
	p.next()
	if end-first > 1 {
		p.put("[")
	}
	for i := first; i < end; i++ {
		p.value(i)
		if i < end-1 {
			p.put(", ")
		} else if i > first {
			p.put("]")
		}
	}
	p.operands(isa.SRsrc, isa.SSamp)
	if mask := p.imm(isa.DMask); mask != 0 {
		p.put(" dmask:", hex(uint64(mask)))
	}
	if p.info.HasOperand(isa.Dim) {
		p.put(" dim:SQ_RSRC_IMG_",
			[...]string{"1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"}[p.imm(isa.Dim)&7])
	}
	p.flag(isa.Unorm)
	p.cachePolicy()
	if p.imm(isa.R128) != 0 && p.M.Has(subtarget.R128A16) {
		p.put(" a16")
	} else {
		p.flag(isa.R128)
	}
	p.flag(isa.A16, isa.TFE, isa.LWE, isa.DA, isa.D16)
}

func (p *printer) cachePolicy() {
	policy := p.imm(isa.CPol)
	if p.M.Gen >= subtarget.GFX12 {
		p.temporalHint(policy)
		p.put([...]string{"", " scope:SCOPE_SE", " scope:SCOPE_DEV", " scope:SCOPE_SYS"}[policy>>3&3])
		return
	}
	names := [...]string{" glc", " slc", " dlc", "", " scc"}
	if p.M.Has(subtarget.GFX940Insts) && p.info.Encoding != isa.SMEM {
		names = [...]string{" sc0", " nt", "", "", " sc1"}
	} else if p.M.Gen < subtarget.GFX10 {
		names[2] = ""
	}
	for i, name := range names {
		if policy>>i&1 != 0 && (name != " scc" || p.M.Has(subtarget.GFX90AInsts)) {
			p.put(name)
		}
	}
}

func (p *printer) temporalHint(policy int64) {
	hint, scope := policy&isa.CPolHintMask, policy&isa.CPolScope
	kind, names := "LOAD_", [8]string{1: "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"}
	switch {
	case hint == 0:
		return
	case p.info.Has(isa.AtomicReturn | isa.AtomicNoReturn):
		kind, names = "ATOMIC_", [8]string{1: "RETURN", "NT", "NT_RETURN"}
		if scope >= isa.CPolScopeDev {
			names[4] = "CASCADE_RT"
			names[5] = "CASCADE_RT"
			names[6] = "CASCADE_NT"
			names[7] = "CASCADE_NT"
		}
	case p.mi.Is(target.MayStore):
		kind = "STORE_"
		names[3] = "WB"
		names[7] = "NT_WB"
	}
	if kind != "ATOMIC_" && scope == isa.CPolScopeSys {
		names[3] = "BYPASS"
	}
	if names[hint] == "" {
		mir.Refuse(p.mi)
	}
	p.put(" th:TH_", kind, names[hint])
}

func (p *printer) export() {
	switch where := p.imm(isa.Target); {
	case where < 8:
		p.put(" mrt", itoa(where))
	case where < 10:
		p.put([...]string{" mrtz", " null"}[where-8])
	case where >= 12 && where <= 16:
		p.put(" pos", itoa(where-12))
	case where == 20:
		p.put(" prim")
	case where >= 32 && p.M.Gen < subtarget.GFX11:
		p.put(" param", itoa(where-32))
	default:
		mir.Refuse(p.mi)
	}
	for i := range 4 {
		source := i
		if p.imm(isa.ExpCompr) != 0 {
			source = i / 2
		}
		p.next()
		if p.imm(isa.ExpEnable)>>i&1 == 0 {
			p.put("off")
		} else {
			p.value(1 + source)
		}
	}
	if strings.HasSuffix(p.info.Name, "DONE") {
		p.put(" done")
	}
	if p.M.Gen < subtarget.GFX11 {
		p.flag(isa.ExpCompr, isa.ExpVM)
	} else if strings.HasPrefix(p.info.Name, "EXP_ROW") {
		p.put(" row_en")
	}
}
