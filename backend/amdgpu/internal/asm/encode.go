package asm

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// With -show-mc-encoding each instruction is followed by its bytes. They are a template, which holds the opcode and
// whatever else is the same for all operands, and the operands' fields. fields.go places those, after the chapter
// "Microcode Formats" of AMD's instruction set manuals. A test makes the templates from llvm-mc's output, and holds
// the two together to it.

// A dialect is a set of processors with one numbering of opcodes: a generation, or a part of GFX9 that departs from it.
type dialect int

const (
	gfx90aDialect = dialect(subtarget.GFX12-subtarget.GFX6) + 1 + iota
	gfx942Dialect
	numDialects
)

func dialectOf(m *isa.Machine) dialect {
	switch {
	case m.Has(subtarget.GFX940Insts):
		return gfx942Dialect
	case m.Has(subtarget.GFX90AInsts):
		return gfx90aDialect
	}
	return dialect(m.Gen - subtarget.GFX6)
}

// templateText has a line for each mnemonic, with its first 64 bits in each dialect: in hexadecimal, "-" for none, or
// "=" for the same as the one before.
//
//go:embed templates.txt
var templateText string

var templates = sync.OnceValue(func() map[string][]string {
	byMnemonic := map[string][]string{}
	for line := range strings.Lines(templateText) {
		words := strings.Fields(line)
		for i, word := range words {
			if word == "=" {
				words[i] = words[i-1]
			}
		}
		byMnemonic[words[0]] = words[1:]
	}
	return byMnemonic
})

// code is the bits of an instruction while they are put together.
type code struct {
	*printer
	words [2]uint64
	// literal is the constant that follows the instruction, if it has one.
	literal    uint32
	hasLiteral bool
	// fixup is the operand that the assembler or the linker fills in.
	fixup *mir.Operand
}

// set puts the low bits of a value at a position. No field lies across the two words.
func (c *code) set(at, width int, v int64) { c.words[at/64] |= uint64(v) & (1<<width - 1) << (at % 64) }

func (c *code) setIf(at int, condition bool) {
	if condition {
		c.set(at, 1, 1)
	}
}

// place puts the operand with a role, if the instruction has it.
func (c *code) place(at, width int, role target.Role) { c.set(at, width, c.number(role)) }

// The numbers of sources that are not registers.
const (
	inlineZero, inlineBelowZero, firstInlineFloat = 128, 192, 240
	literalSource, firstVectorSource              = 255, 256
)

// number gives an operand as a source of nine bits, or an immediate that is no source as it is.
func (c *code) number(role target.Role) int64 {
	i := c.info.At(role)
	if i < 0 {
		return 0
	}
	o, t := c.mi.Operand(i), c.info.Types[i]
	switch {
	case o.IsReg():
		return c.registerNumber(o.Reg())
	case !o.IsImm():
		c.fixup, c.hasLiteral = o, o.Kind != mir.KindBlock || c.info.Encoding != isa.SOPP
		return literalSource
	case t == isa.NoType:
		return o.Imm()
	case role != isa.Imm:
		if n, inline := c.inlineNumber(o.Imm(), t); inline {
			return n
		}
	}
	c.literal, c.hasLiteral = uint32(o.Imm()), true
	if t.Value() == isa.F64 {
		c.literal = uint32(o.Imm() >> 32)
	} else if t.Bits() == 16 {
		c.literal &= 0xffff
	}
	return literalSource
}

func (c *code) inlineNumber(v int64, t isa.Type) (int64, bool) {
	switch n := narrowed(v, t); {
	case !isa.IsInlineInt(n):
	case n < 0:
		return inlineBelowZero - n, true
	default:
		return inlineZero + n, true
	}
	text, inline := c.M.InlineFloat(v, t)
	return firstInlineFloat + int64(isa.InlineFloatIndex(text)), inline
}

var specialSources = map[mir.Reg]int64{
	isa.VCCLo: 106, isa.VCCHi: 107, isa.EXECLo: 126, isa.EXECHi: 127,
	isa.Dword(isa.SharedBase, 0): 235, isa.Dword(isa.SharedLimit, 0): 236,
	isa.Dword(isa.PrivateBase, 0): 237, isa.Dword(isa.PrivateLimit, 0): 238,
	isa.PopsExitingWave: 239, isa.SrcVCCZ: 251, isa.SrcEXECZ: 252, isa.SrcSCC: 253, isa.LDSDirect: 254,
}

func (c *code) registerNumber(r mir.Reg) int64 {
	const flatScratch, firstTrap, m0, null = 102, 108, 124, 125
	slot, _ := isa.Slots(r)
	file, n := isa.Locate(r)
	first, gen := isa.AtSlot(slot, 1), c.M.Gen
	switch {
	case file == isa.FileSGPR:
		return int64(n)
	case file == isa.FileTTMP:
		return int64(firstTrap + n + 4*bit(gen < subtarget.GFX9))
	case file != isa.FileSpecial:
		return int64(firstVectorSource + n)
	case first == isa.M0: // GFX11 exchanged the two
		return int64(m0 + bit(gen >= subtarget.GFX11))
	case first == isa.Null:
		return int64(null - bit(gen >= subtarget.GFX11))
	case first == isa.FlatScrLo || first == isa.FlatScrHi:
		return int64(flatScratch + bit(first == isa.FlatScrHi) + 2*bit(gen == subtarget.GFX7))
	case specialSources[first] == 0:
		mir.Refusef("the encoding of the register %s", c.M.RegName(r))
	}
	return specialSources[first]
}

// fields gives the bits that the operands of the current instruction make.
func (p *printer) fields() *code {
	c := &code{printer: p}
	if !p.hasFormat() {
		name, _ := p.M.Mnemonic(p.info)
		mir.Refusef("the encoding of %s", name)
	}
	formats[p.info.Encoding](c)
	return c
}

// hasFormat is false for images, and for the vector instructions of more than 64 bits.
func (p *printer) hasFormat() bool {
	longDPP := p.info.Encoding == isa.DPP && p.info.HasOperand(isa.Src2) && !p.info.Has(isa.Accumulates)
	return formats[p.info.Encoding] != nil && !p.info.HasOperand(isa.Scale) && !longDPP
}

func (p *printer) encode() *code {
	c := p.fields()
	name, suffix := p.M.Mnemonic(p.info)
	row := templates()[name+suffix]
	if row == nil || row[dialectOf(p.M)] == "-" {
		mir.Refusef("the encoding of %s", name)
	}
	template, _ := strconv.ParseUint(row[dialectOf(p.M)], 16, 64)
	c.words[0] |= template
	return c
}

// dualOpcodes number the operations that can be half of a VOPD instruction.
var dualOpcodes = map[op.Code]int64{
	isa.V_FMAC_F32_e32: 0, isa.V_FMAAK_F32: 1, isa.V_FMAMK_F32: 2, isa.V_MUL_F32_e32: 3, isa.V_ADD_F32_e32: 4,
	isa.V_SUB_F32_e32: 5, isa.V_SUBREV_F32_e32: 6, isa.V_MUL_LEGACY_F32_e32: 7, isa.V_MOV_B32_e32: 8,
	isa.V_CNDMASK_B32_e32: 9, isa.V_MAX_F32_e32: 10, isa.V_MIN_F32_e32: 11, isa.V_DOT2C_F32_F16_e32: 12,
	isa.V_ADD_U32_e32: 16, isa.V_LSHLREV_B32_e32: 17, isa.V_AND_B32_e32: 18,
}

// encodePair gives the bits of the current instruction and the one before it, which are issued together.
func (p *printer) encodePair() *code {
	const format = 0b110010
	c, second := &code{printer: p}, p.mi
	c.set(26, 6, format)
	for half, mi := range [...]*mir.Instr{second.Prev(), second} {
		p.mi, p.info = mi, p.I(mi)
		c.set(22-5*half, 4+half, dualOpcodes[mi.Op])
		c.place(32*half, 9, isa.Src0)
		c.place(32*half+9, 8, isa.Src1)
		c.set(56-7*half, 8-half, c.number(isa.VDst)>>half)
		c.number(isa.Imm)
	}
	return c
}

// bytes spells the first so many bytes of the words, and then the literal. "A" stands for a byte of the fixup.
func (c *code) bytes(size int) []string {
	raw := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, c.words[0]), c.words[1])[:size]
	if c.hasLiteral {
		raw = binary.LittleEndian.AppendUint32(raw, c.literal)
	}
	spelled := make([]string, len(raw))
	for i, b := range raw {
		spelled[i] = fmt.Sprintf("0x%02x", b)
		if c.fixup != nil && (i >= size || !c.hasLiteral && i < 2) {
			spelled[i] = "A"
		}
	}
	return spelled
}

// baseSize is the length of the current instruction without a literal.
func (p *printer) baseSize() int {
	switch e, old := p.info.Encoding, p.M.Gen < subtarget.GFX8; {
	case p.info.IsVMEM() && p.M.Gen >= subtarget.GFX12:
		return 12
	case e == isa.SMEM && old, p.movesOneLane() && old, e == isa.VINTRP && !p.info.HasOperand(isa.High),
		e <= isa.VOPC && e != isa.SMEM, e == isa.LDSDIR:
		return 4
	}
	return 8
}

func (p *printer) movesOneLane() bool {
	return p.mi.Op == isa.V_READLANE_B32 || p.mi.Op == isa.V_WRITELANE_B32
}

// encodingComments gives the current instruction's bytes, if they are asked for. A pair is complete with its second.
func (p *printer) encodingComments(paired bool) []string {
	if !p.showEncodings {
		return nil
	}
	var c *code
	size := 8
	if paired {
		c = p.encodePair()
	} else {
		c, size = p.encode(), p.baseSize()
	}
	lines := []string{"encoding: [" + strings.Join(c.bytes(size), ",") + "]"}
	if c.fixup == nil {
		return lines
	}
	kind := "FK_PCRel_4"
	switch flags := c.fixup.TargetFlags(); {
	case !c.hasLiteral:
		kind, size = "fixup_si_sopp_br", 0
	case c.fixup.Kind == mir.KindBlock, flags == isa.FlagAbs32Lo, flags == isa.FlagAbs32Hi:
		kind = "FK_Data_4"
	}
	value := *p
	value.out, value.mi = nil, c.fixup.Parent()
	value.value(c.fixup.Index())
	return append(lines, fmt.Sprintf("  fixup A - offset: %d, value: %s, kind: %s", size, value.out, kind))
}
