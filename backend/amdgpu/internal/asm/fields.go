package asm

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// formats place the operands of each encoding. Images have none yet.
var formats = map[isa.Encoding]func(*code){
	isa.SOP1: (*code).scalarALU, isa.SOP2: (*code).scalarALU, isa.SOPC: (*code).scalarALU,
	isa.SOPK: (*code).scalarImmediate, isa.SOPP: (*code).scalarImmediate, isa.SMEM: (*code).scalarAccess,
	isa.VOP1: (*code).short, isa.VOP2: (*code).short, isa.VOPC: (*code).short,
	isa.VOP3: (*code).long, isa.VOP3P: (*code).packed, isa.SDWA: (*code).subDword, isa.DPP: (*code).dataParallel,
	isa.VINTRP: (*code).interpolation, isa.VINTERP: (*code).interpolationInRegisters, isa.LDSDIR: (*code).direct,
	isa.DS: (*code).localAccess, isa.MUBUF: (*code).bufferAccess, isa.MTBUF: (*code).bufferAccess,
	isa.Flat: (*code).flatAccess, isa.Global: (*code).flatAccess, isa.Scratch: (*code).flatAccess,
	isa.Export: (*code).exported,
}

func (c *code) scalarALU() {
	c.place(16, 7, isa.SDst)
	c.place(0, 8, isa.Src0)
	c.place(8, 8, isa.Src1)
	switch {
	case c.mi.Op == isa.S_BARRIER_SIGNAL_M0 || c.mi.Op == isa.S_GET_BARRIER_STATE_M0:
		c.set(0, 8, c.registerNumber(isa.M0))
	case !c.info.HasOperand(isa.Imm):
	case c.info.Encoding == isa.SOP2:
		c.number(isa.Imm)
	case c.info.Encoding == isa.SOPC:
		c.place(8, 8, isa.Imm)
	case c.info.Operation == isa.SendMessage:
		c.place(0, 8, isa.Imm)
	default: // the number of a barrier
		n, _ := c.inlineNumber(c.imm(isa.Imm), isa.I32)
		c.set(0, 8, n)
	}
}

func (c *code) scalarImmediate() {
	c.place(0, 16, isa.Imm)
	c.place(16, 7, isa.SDst)
	if source := c.Arg(c.mi, isa.Src0); source != nil && source.IsImm() {
		c.literal, c.hasLiteral = uint32(source.Imm()), true
	} else {
		c.place(16, 7, isa.Src0)
	}
	c.fixup = c.Arg(c.mi, isa.Target)
}

// policyBit puts a bit of the cache policy.
func (c *code) policyBit(at int, bit int64) { c.setIf(at, c.imm(isa.CPol)&bit != 0) }

// hints puts the scope and the temporal hint of GFX12.
func (c *code) hints(at int) {
	c.set(at, 2, c.imm(isa.CPol)>>3)
	c.set(at+2, 3, c.imm(isa.CPol))
}

// orNull gives the number of a scalar operand, or that of the null register if there is none.
func (c *code) orNull(role target.Role) int64 {
	if c.info.HasOperand(role) {
		return c.number(role)
	}
	return c.registerNumber(isa.Null)
}

func (c *code) scalarAccess() {
	gen := c.M.Gen
	immediate, register := c.info.HasOperand(isa.Offset), c.info.HasOperand(isa.SOffset)
	data, base := c.number(isa.SDst)|c.number(isa.VData), c.number(isa.SBase)>>1
	if gen < subtarget.GFX8 {
		c.set(9, 6, base)
		c.set(15, 7, data)
		if c.info.Addressing == isa.AtLiteral {
			c.set(0, 8, literalSource)
			c.literal, c.hasLiteral = uint32(c.imm(isa.Offset)), true
		} else {
			c.set(0, 8, c.imm(isa.Offset)|c.number(isa.SOffset))
			c.setIf(8, immediate)
		}
		return
	}
	c.set(0, 6, base)
	c.set(6, 7, data)
	switch {
	case c.info.Operation == isa.Prefetch:
		c.place(6, 7, isa.Imm)
		c.place(32, 24, isa.Offset)
		c.set(57, 7, c.orNull(isa.Src0))
	case !immediate && !register:
	case gen >= subtarget.GFX12:
		c.hints(21)
		c.place(32, 24, isa.Offset)
		c.set(57, 7, c.orNull(isa.SOffset))
	case gen >= subtarget.GFX10:
		c.policyBit(16-2*bit(gen == subtarget.GFX11), isa.CPolGLC)
		c.policyBit(14-bit(gen == subtarget.GFX11), isa.CPolDLC)
		c.place(32, 21, isa.Offset)
		c.set(57, 7, c.orNull(isa.SOffset))
	case immediate:
		c.policyBit(16, isa.CPolGLC)
		c.setIf(14, register)
		c.setIf(17, true)
		c.place(32, 20+bit(gen == subtarget.GFX9), isa.Offset)
		c.place(57, 7, isa.SOffset)
	default:
		c.policyBit(16, isa.CPolGLC)
		c.place(32, 7, isa.SOffset)
	}
}

func (c *code) isHighHalf(role target.Role) bool {
	o := c.Arg(c.mi, role)
	return o != nil && o.IsReg() && isa.Bits(o.Reg()) == 16 && isa.IsHighHalf(o.Reg())
}

// halfway is place for a short encoding, where the top bit of a register's number picks its half.
func (c *code) halfway(at, width int, role target.Role) {
	c.place(at, width, role)
	c.setIf(at+7, c.isHighHalf(role))
}

// shortRest puts all of a 32-bit vector instruction but its first source.
func (c *code) shortRest() {
	c.halfway(9, 8, isa.Src1)
	c.halfway(17, 8, isa.VDst)
}

func (c *code) short() {
	c.halfway(0, 9, isa.Src0)
	c.shortRest()
	c.number(isa.Imm)
}

var sources = [...]target.Role{isa.Src0, isa.Src1, isa.Src2}

// modifier puts one bit of the modifiers of each source, in a row.
func (c *code) modifier(at int, mask int64, count int) {
	for i := range count {
		c.setIf(at+i, c.imm(isa.Src0Mods+target.Role(i))&mask != 0)
	}
}

func (c *code) longSources() {
	for i, role := range sources {
		if at := c.info.At(role); at >= 0 && c.isNamed(&c.info.Operands[at]) {
			c.place(32+9*i, 9, role)
		}
	}
}

func (c *code) long() {
	old := c.M.Gen < subtarget.GFX8
	if old && c.movesOneLane() {
		c.short()
		return
	}
	c.longSources()
	c.place(59, 2, isa.OMod)
	c.modifier(61, isa.ModNeg, 3)
	c.modifier(8, isa.ModAbs, 3)
	c.setIf(15-4*bit(old), c.imm(isa.Clamp) != 0)
	if c.info.HasOperand(isa.VDst) {
		c.place(0, 8, isa.VDst)
		c.place(8, 7, isa.SDst)
	} else {
		c.place(0, 8, isa.SDst)
	}
	c.modifier(11, isa.ModOpSel0, 3)
	c.modifier(14, isa.ModDstOpSel, 1)
	for i, role := range [...]target.Role{isa.Src0, isa.Src1, isa.Src2, isa.VDst} {
		c.setIf(11+i, c.isHighHalf(role))
	}
	c.place(11, 1, isa.FetchInactive)
	c.place(12, 1, isa.BoundCtrl)
	if byteSel := c.imm(isa.ByteSel); c.info.HasOperand(isa.Old) {
		c.set(13, 2, byteSel)
	} else {
		c.set(11, 2, byteSel>>1|byteSel&1<<1)
	}
	// v_bitop3 keeps its table where others have modifiers.
	table := c.imm(isa.Imm)
	c.set(61, 3, table)
	c.set(8, 3, table>>3)
	c.set(59, 2, table>>6)
}

func (c *code) isAccumulator(role target.Role) bool {
	o := c.Arg(c.mi, role)
	return o != nil && o.IsReg() && c.IsAGPR(o.Reg())
}

func (c *code) packed() {
	c.place(0, 8, isa.VDst)
	c.longSources()
	if operation := c.info.Operation; operation == isa.MFMA || operation == isa.SparseMFMA {
		c.place(8, 3, isa.CBSZ)
		c.place(11, 4, isa.ABID)
		c.setIf(15, c.M.Has(subtarget.GFX90AInsts) && c.isAccumulator(isa.VDst))
		c.place(50, 9, isa.IndexKey)
		c.setIf(59, c.isAccumulator(isa.Src0))
		c.setIf(60, c.isAccumulator(isa.Src1))
		c.place(61, 3, isa.BLGP)
		return
	}
	c.modifier(8, isa.ModNegHi, 3)
	c.modifier(11, isa.ModOpSel0, 3)
	c.place(11, 2, isa.IndexKey)
	c.setIf(15, c.imm(isa.Clamp) != 0)
	c.modifier(61, isa.ModNeg, 3)
	if c.info.HasOperand(isa.OpSelHi) {
		c.modifier(59, isa.ModOpSel1, 2)
		c.setIf(14, c.imm(isa.Src2Mods)&isa.ModOpSel1 != 0)
	}
}

func (c *code) subDword() {
	c.shortRest()
	c.place(32, 8, isa.Src0)
	c.place(40, 3, isa.DstSel)
	c.place(43, 2, isa.DstUnused)
	c.setIf(45, c.imm(isa.Clamp) != 0)
	c.place(46, 2, isa.OMod)
	if result := c.Arg(c.mi, isa.SDst); result != nil && !isa.Overlap(result.Reg(), isa.VCC) {
		c.place(40, 7, isa.SDst)
		c.setIf(47, true)
	}
	for i, role := range sources[:2] {
		at, modifiers := 48+8*i, c.imm(isa.Src0Mods+target.Role(i))
		if !c.info.HasOperand(role) {
			continue
		}
		c.place(at, 3, isa.Src0Sel+target.Role(i))
		c.setIf(at+4-bit(c.extendsSign(c.info.At(role))), modifiers&isa.ModNeg != 0)
		c.setIf(at+5, modifiers&isa.ModAbs != 0)
		c.setIf(at+7, c.number(role) < firstVectorSource)
	}
}

func (c *code) dataParallel() {
	const bySixteen, byEight = 0xfa, 0xe9 // in place of the first source
	c.shortRest()
	c.place(32, 8, isa.Src0)
	if c.info.HasOperand(isa.DPP8) {
		c.set(0, 8, byEight)
		c.place(40, 24, isa.DPP8)
		return
	}
	c.set(0, 8, bySixteen)
	c.place(40, 9, isa.DPPCtrl)
	c.place(51, 1, isa.BoundCtrl)
	c.place(52, 2, isa.Src0Mods)
	c.place(54, 2, isa.Src1Mods)
	c.place(56, 4, isa.BankMask)
	c.place(60, 4, isa.RowMask)
}

func (c *code) interpolation() {
	if !c.info.HasOperand(isa.High) {
		c.set(0, 8, c.number(isa.Src0)|c.imm(isa.Imm))
		c.place(8, 2, isa.AttrChan)
		c.place(10, 6, isa.Attr)
		c.place(18, 8, isa.VDst)
		return
	}
	// In the long form the attribute takes the place of the first source.
	c.place(0, 8, isa.VDst)
	c.setIf(15, c.imm(isa.Clamp) != 0)
	c.place(32, 6, isa.Attr)
	c.place(38, 2, isa.AttrChan)
	c.place(40, 1, isa.High)
	c.place(59, 2, isa.OMod)
	for i, role := range [...]target.Role{isa.Src0, isa.Src2} {
		modifiers := c.imm(role - isa.Src0 + isa.Src0Mods)
		c.place(41+9*i, 9, role)
		c.setIf(62+i, modifiers&isa.ModNeg != 0)
		c.setIf(9+i, modifiers&isa.ModAbs != 0)
	}
}

func (c *code) interpolationInRegisters() {
	c.long()
	c.place(8, 3, isa.WaitExp)
}

func (c *code) direct() {
	c.place(0, 8, isa.VDst)
	c.place(8, 2, isa.AttrChan)
	c.place(10, 6, isa.Attr)
	c.place(16, 4, isa.WaitVDst)
	c.place(23, 1, isa.WaitVSrc)
}

func (c *code) movesAccumulators() bool {
	return c.isAccumulator(isa.VDst) || c.isAccumulator(isa.VData)
}

// hasGFX8Layout reports whether memory instructions have the layout that GFX8 brought and GFX10 gave up.
func (c *code) hasGFX8Layout() bool { return c.M.Gen == subtarget.GFX8 || c.M.Gen == subtarget.GFX9 }

func (c *code) localAccess() {
	c.place(0, 16, isa.Offset)
	c.place(8, 8, isa.Offset1)
	c.setIf(17-bit(c.hasGFX8Layout()), c.imm(isa.GDS) != 0)
	c.setIf(25, c.movesAccumulators())
	c.place(32, 8, isa.VAddr)
	c.place(40-8*bit(c.info.Operation == isa.GlobalWaveSync), 8, isa.VData)
	c.place(48, 8, isa.Data1)
	c.place(56, 8, isa.VDst)
}

func (c *code) flatAccess() {
	const noBase = 0x7f
	gen := c.M.Gen
	scratchVector := c.info.Encoding == isa.Scratch && c.info.HasOperand(isa.VAddr)
	if gen >= subtarget.GFX12 {
		c.set(0, 7, c.orNull(isa.SAddr))
		c.place(32, 8, isa.VDst)
		c.setIf(49, scratchVector)
		c.hints(50)
		c.place(55, 8, isa.VData)
		c.place(64, 8, isa.VAddr)
		c.place(72, 24, isa.Offset)
		return
	}
	c.place(0, 13-bit(gen == subtarget.GFX10), isa.Offset)
	c.place(32, 8, isa.VAddr)
	c.place(40, 8, isa.VData)
	c.place(56, 8, isa.VDst)
	c.policyBit(16-2*bit(gen == subtarget.GFX11), isa.CPolGLC)
	c.policyBit(17-2*bit(gen == subtarget.GFX11), isa.CPolSLC)
	switch gen {
	case subtarget.GFX11:
		c.policyBit(13, isa.CPolDLC)
		c.set(48, 7, c.orNull(isa.SAddr))
		c.setIf(55, scratchVector)
	case subtarget.GFX10:
		c.policyBit(12, isa.CPolDLC)
		c.setIf(13, c.info.Varies(isa.ToLDS))
		c.set(48, 7, c.orNull(isa.SAddr)|noBase*int64(bit(c.info.Addressing == isa.AtST)))
	case subtarget.GFX9:
		if c.M.Has(subtarget.GFX940Insts) {
			c.setIf(13, scratchVector)
		} else {
			c.setIf(13, c.info.Varies(isa.ToLDS))
		}
		c.policyBit(25, isa.CPolSCC)
		c.place(48, 7, isa.SAddr)
		if c.info.Encoding != isa.Flat && !c.info.HasOperand(isa.SAddr) {
			c.set(48, 7, noBase)
		}
		c.setIf(55, c.movesAccumulators())
	}
}

func (c *code) bufferAccess() {
	gen, mode := c.M.Gen, c.info.Addressing
	offset, index := mode == isa.AtOffEn || mode == isa.AtBothEn, mode == isa.AtIdxEn || mode == isa.AtBothEn
	data, status := c.number(isa.VDst)|c.number(isa.VData), c.info.Varies(isa.WithStatus)
	if gen >= subtarget.GFX12 {
		c.place(0, 7, isa.SOffset)
		c.setIf(22, status)
		c.set(32, 8, data)
		c.place(41, 7, isa.SRsrc)
		c.hints(50)
		c.place(55, 7, isa.Format)
		c.setIf(62, offset)
		c.setIf(63, index)
		c.place(64, 8, isa.VAddr)
		c.place(72, 24, isa.Offset)
		return
	}
	c.place(0, 12, isa.Offset)
	c.policyBit(14, isa.CPolGLC)
	c.place(19, 7, isa.Format)
	c.place(32, 8, isa.VAddr)
	c.set(40, 8, data)
	c.set(48, 5, c.number(isa.SRsrc)>>2)
	c.place(56, 8, isa.SOffset)
	if gen == subtarget.GFX11 {
		c.policyBit(12, isa.CPolSLC)
		c.policyBit(13, isa.CPolDLC)
		c.setIf(53, status)
		c.setIf(54, offset)
		c.setIf(55, index)
		return
	}
	c.setIf(12, offset)
	c.setIf(13, index)
	c.setIf(15, mode == isa.AtAddr64)
	c.setIf(15, c.imm(isa.CPol)&isa.CPolDLC != 0 && !c.info.Operation.IsAtomic())
	c.setIf(16, c.info.Varies(isa.ToLDS))
	c.setIf(55, status || c.movesAccumulators())
	if c.hasGFX8Layout() && c.info.Encoding == isa.MUBUF {
		c.policyBit(15, isa.CPolSCC)
		c.policyBit(17, isa.CPolSLC)
	} else {
		c.policyBit(53, isa.CPolSCC)
		c.policyBit(54, isa.CPolSLC)
	}
}

func (c *code) exported() {
	c.place(0, 4, isa.ExpEnable)
	c.place(4, 6, isa.Target)
	c.setIf(11, c.info.Varies(isa.Done))
	c.setIf(13, c.info.Varies(isa.ByRow))
	if c.M.Gen < subtarget.GFX11 {
		c.place(10, 1, isa.ExpCompr)
		c.place(12, 1, isa.ExpVM)
	}
	for i, role := range [...]target.Role{isa.Src0, isa.Src1, isa.Src2, isa.Src3} {
		c.place(32+8*i, 8, role)
	}
}
