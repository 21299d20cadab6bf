package asm

import (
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
	p.operands(isa.SDst, isa.VData, isa.SBase, isa.SOffset)
	switch offset := signedHex(p.imm(isa.Offset)); {
	case !p.info.HasOperand(isa.Offset):
	case p.info.HasOperand(isa.SOffset):
		p.putAll(" offset:", offset)
	default:
		p.next(offset)
	}
	if p.info.Operation == isa.Prefetch {
		p.operands(isa.Src0)
		p.next(itoa(p.imm(isa.Imm)))
	}
	p.cachePolicy()
}

func (p *printer) local() {
	p.operands(isa.VDst, isa.VAddr, isa.VData, isa.Data1)
	switch offset := int64(uint16(p.imm(isa.Offset))); {
	case p.info.HasOperand(isa.Offset1):
		p.named("offset0", offset)
		p.named("offset1", p.imm(isa.Offset1))
	case p.mi.Op == isa.DS_SWIZZLE_B32 && offset != 0:
		p.putAll(" offset:", p.swizzle(offset))
	default:
		p.named("offset", offset)
	}
	if p.UsesGDS(p.mi) {
		p.put(" gds")
	}
}

func (p *printer) flat() {
	if p.info.HasOperand(isa.Offset) { // else it only maintains a cache
		p.operands(isa.VDst)
		p.orOff(isa.VAddr)
		p.operands(isa.VData)
		if p.info.Encoding != isa.Flat {
			p.orOff(isa.SAddr)
		}
		p.named("offset", p.imm(isa.Offset))
	}
	p.cachePolicy()
	if p.info.Varies(isa.ToLDS) && !p.M.Has(subtarget.GFX940Insts) {
		p.put(" lds")
	}
}

// data writes the one operand that buffer and image instructions have for their result and their data.
func (p *printer) data() {
	p.operands(isa.VDst)
	if p.written == 0 {
		p.operands(isa.VData)
	}
}

var bufferModes = map[isa.Addressing]string{
	isa.AtIdxEn: " idxen", isa.AtOffEn: " offen", isa.AtBothEn: " idxen offen", isa.AtAddr64: " addr64",
}

func (p *printer) buffer() {
	if p.info.HasOperand(isa.SRsrc) { // else it only maintains a cache
		p.data()
		if p.mi.Op != isa.BUFFER_STORE_LDS_DWORD {
			p.orOff(isa.VAddr)
		}
		p.operands(isa.SRsrc, isa.SOffset)
	}
	if format := p.imm(isa.Format); p.info.HasOperand(isa.Format) && format != usualFormat {
		p.putAll(" format:", p.bufferFormat(format))
	}
	p.put(bufferModes[p.info.Addressing])
	p.named("offset", p.imm(isa.Offset))
	p.cachePolicy()
	if p.info.Varies(isa.ToLDS) {
		p.put(" lds")
	}
	if p.info.Varies(isa.WithStatus) {
		p.put(" tfe")
	}
}

var imageDimensions = [8]string{"1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"}

func (p *printer) image() {
	p.data()
	if p.written == 0 {
		p.next("off")
	}
	p.imageAddress()
	p.operands(isa.SRsrc, isa.SSamp)
	if mask := p.imm(isa.DMask); mask != 0 {
		p.putAll(" dmask:", hex(uint64(mask)))
	}
	if p.info.HasOperand(isa.Dim) {
		p.putAll(" dim:SQ_RSRC_IMG_", imageDimensions[field(p.imm(isa.Dim), 0, 3)])
	}
	p.flag(isa.Unorm)
	p.cachePolicy()
	if p.imm(isa.R128) != 0 && p.M.Has(subtarget.R128A16) { // GFX9 gave the bit another meaning
		p.put(" a16")
	} else {
		p.flag(isa.R128)
	}
	p.flag(isa.A16, isa.TFE, isa.LWE, isa.DA, isa.D16)
}

// imageAddress writes one tuple, or a list of separate registers.
func (p *printer) imageAddress() {
	first, end := p.info.At(isa.VAddr), p.info.At(isa.SRsrc)
	if end-first == 1 {
		p.operands(isa.VAddr)
		return
	}
	p.next("[")
	for i := first; i < end; i++ {
		if i > first {
			p.put(", ")
		}
		p.value(i)
	}
	p.put("]")
}

var scopeNames = map[int64]string{
	isa.CPolScopeSE: " scope:SCOPE_SE", isa.CPolScopeDev: " scope:SCOPE_DEV", isa.CPolScopeSys: " scope:SCOPE_SYS",
}

func (p *printer) cachePolicy() {
	policy := p.imm(isa.CPol)
	if policy == 0 {
		return
	}
	name := func(bit int64, text string) {
		if policy&bit != 0 {
			p.putAll(" ", text)
		}
	}
	switch {
	case p.M.Gen >= subtarget.GFX12:
		p.temporalHint(policy&isa.CPolHintMask, policy&isa.CPolScope)
		p.put(scopeNames[policy&isa.CPolScope])
	case p.M.Has(subtarget.GFX940Insts) && p.info.Encoding != isa.SMEM:
		name(isa.CPolGLC, "sc0")
		name(isa.CPolSLC, "nt")
		name(isa.CPolSCC, "sc1")
	default:
		name(isa.CPolGLC, "glc")
		name(isa.CPolSLC, "slc")
		if p.M.Gen >= subtarget.GFX10 {
			name(isa.CPolDLC, "dlc")
		}
		if p.M.Has(subtarget.GFX90AInsts) {
			name(isa.CPolSCC, "scc")
		}
	}
}

// GFX12's temporal hints. An atomic's cascade only beyond the shader engine.
var (
	loadHints    = [8]string{1: "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"}
	storeHints   = [8]string{1: "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"}
	atomicHints  = [8]string{1: "RETURN", "NT", "NT_RETURN"}
	cascadeHints = [8]string{1: "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "CASCADE_RT", "CASCADE_NT", "CASCADE_NT"}
)

func (p *printer) temporalHint(hint, scope int64) {
	const bypass = 3 // what a load's last use and a store's write-back mean for the whole system
	if hint == 0 {
		return
	}
	kind, name := "LOAD_", loadHints[hint]
	atomic := p.info.Operation.IsAtomic()
	switch {
	case atomic && scope >= isa.CPolScopeDev:
		kind, name = "ATOMIC_", cascadeHints[hint]
	case atomic:
		kind, name = "ATOMIC_", atomicHints[hint]
	case p.mi.Is(target.MayStore):
		kind, name = "STORE_", storeHints[hint]
	}
	if !atomic && hint == bypass && scope == isa.CPolScopeSys {
		name = "BYPASS"
	}
	if name == "" {
		mir.Refuse(p.mi)
	}
	p.putAll(" th:TH_", kind, name)
}

func (p *printer) exportTarget() string {
	switch where, gen := p.imm(isa.Target), p.M.Gen; {
	case where < isa.ExportDepth:
		return "mrt" + itoa(where)
	case where == isa.ExportDepth:
		return "mrtz"
	case where == isa.ExportNull && gen < subtarget.GFX11:
		return "null"
	case where >= isa.ExportPosition && where < isa.ExportLastPosition,
		where == isa.ExportLastPosition && gen >= subtarget.GFX10:
		return "pos" + itoa(where-isa.ExportPosition)
	case where == isa.ExportPrimitive && gen >= subtarget.GFX10:
		return "prim"
	case (where == isa.ExportDualSource || where == isa.ExportDualSource+1) && gen >= subtarget.GFX11:
		return "dual_src_blend" + itoa(where-isa.ExportDualSource)
	case where >= isa.ExportParameter && gen < subtarget.GFX11:
		return "param" + itoa(where-isa.ExportParameter)
	}
	mir.Refuse(p.mi)
	return ""
}

func (p *printer) export() {
	p.putAll(" ", p.exportTarget())
	for i := range 4 {
		source := i
		if p.imm(isa.ExpCompr) != 0 { // each register holds two channels
			source = i / 2
		}
		if field(p.imm(isa.ExpEnable), i, 1) == 0 {
			p.next("off")
		} else {
			p.separate()
			p.value(p.info.At(isa.Src0) + source)
		}
	}
	if p.info.Varies(isa.Done) {
		p.put(" done")
	}
	if p.M.Gen < subtarget.GFX11 {
		p.flag(isa.ExpCompr, isa.ExpVM)
	} else if p.info.Varies(isa.ByRow) {
		p.put(" row_en")
	}
}
