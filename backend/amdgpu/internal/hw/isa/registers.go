package isa

import (
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Where the files lie in the line of slots that [target.Reg] describes.
const (
	NumSGPRs = 106
	NumVGPRs = 256

	slotTTMP = 108
	// FirstVGPRSlot and FirstAGPRSlot are where the vector files start; NumSlots is the length of the line.
	FirstVGPRSlot = 192
	FirstAGPRSlot = FirstVGPRSlot + NumVGPRs
	NumSlots      = FirstAGPRSlot + NumVGPRs

	slot  target.Reg = 1 << 9
	dword target.Reg = 2
)

// The registers with names of their own.
const (
	VCC              = 106*slot + 2*dword
	VCCLo            = 106*slot + dword
	VCCHi            = 107*slot + dword
	M0               = 124*slot + dword
	EXEC             = 126*slot + 2*dword
	EXECLo           = 126*slot + dword
	EXECHi           = 127*slot + dword
	Null             = 128*slot + dword
	Null64           = 128*slot + 2*dword
	FlatScr          = 130*slot + 2*dword
	FlatScrLo        = 130*slot + dword
	FlatScrHi        = 131*slot + dword
	XnackMask        = 132*slot + 2*dword
	TBA              = 134*slot + 2*dword
	TMA              = 136*slot + 2*dword
	SharedBase       = 138*slot + 2*dword
	SharedLimit      = 140*slot + 2*dword
	PrivateBase      = 142*slot + 2*dword
	PrivateLimit     = 144*slot + 2*dword
	PopsExitingWave  = 146*slot + dword
	SrcVCCZ          = 147*slot + dword
	SrcEXECZ         = 148*slot + dword
	SrcSCC           = 149*slot + dword
	SCC              = 150*slot + dword
	Mode             = 151*slot + dword
	LDSDirect        = 152*slot + dword
	SPReg            = 153*slot + dword
	FPReg            = 154*slot + dword
	PCReg            = 156*slot + 2*dword
	PrivateRsrcReg   = 160*slot + 4*dword
	firstSpecialSlot = 106
)

var specials = [...]struct {
	reg  target.Reg
	name string
}{
	{EXEC, "exec"}, {Mode, "mode"}, {SCC, "scc"}, {VCC, "vcc"}, {M0, "m0"}, {EXECLo, "exec_lo"}, {VCCLo, "vcc_lo"},
	{FlatScr, "flat_scr"}, {Null, "sgpr_null"}, {Null64, "sgpr_null64"}, {XnackMask, "xnack_mask"}, {TBA, "tba"},
	{TMA, "tma"},
	{SharedBase, "src_shared_base"}, {SharedLimit, "src_shared_limit"},
	{PrivateBase, "src_private_base"}, {PrivateLimit, "src_private_limit"},
	{PopsExitingWave, "src_pops_exiting_wave_id"}, {SrcVCCZ, "src_vccz"}, {SrcEXECZ, "src_execz"}, {SrcSCC, "src_scc"},
	{LDSDirect, "lds_direct"}, {SPReg, "sp_reg"}, {FPReg, "fp_reg"}, {PCReg, "pc_reg"},
	{PrivateRsrcReg, "private_rsrc_reg"},
}

// File is a kind of physical register.
type File uint8

// The register files. Special holds every register with a name of its own.
const (
	FileSGPR File = iota
	FileTTMP
	FileVGPR
	FileAGPR
	FileSpecial
)

var files = [...]struct {
	prefix       string
	first, count int
}{
	FileSGPR: {"sgpr", 0, NumSGPRs},
	FileTTMP: {"ttmp", slotTTMP, 16},
	FileVGPR: {"vgpr", FirstVGPRSlot, NumVGPRs},
	FileAGPR: {"agpr", FirstAGPRSlot, NumVGPRs},
}

// AtSlot gives the register that covers n slots from first.
func AtSlot(first, n int) target.Reg { return target.AtSlot(first, n) }

// SGPR gives n scalar registers from number first.
func SGPR(first, n int) target.Reg { return AtSlot(first, n) }

// VGPR gives n vector registers from number first.
func VGPR(first, n int) target.Reg { return AtSlot(FirstVGPRSlot+first, n) }

// AGPR gives n accumulator registers from number first.
func AGPR(first, n int) target.Reg { return AtSlot(FirstAGPRSlot+first, n) }

// TTMP gives n trap registers from number first.
func TTMP(first, n int) target.Reg { return AtSlot(slotTTMP+first, n) }

// Slots gives the run of 32-bit slots that a physical register touches.
func Slots(r target.Reg) (first, n int) { return r.Slots() }

// Bits is the width of a physical register.
func Bits(r target.Reg) int { return r.Bits() }

// HasShortName reports whether a short encoding can name r as a 16-bit operand: it spends a bit on the half.
func HasShortName(r target.Reg) bool {
	file, number := Locate(r)
	return file != FileVGPR || number < 128
}

// IsHighHalf reports whether r is the upper 16 bits of a register.
func IsHighHalf(r target.Reg) bool { return r&0x100 != 0 }

// Locate gives the file of a physical register and its number there.
func Locate(r target.Reg) (File, int) {
	switch first := int(r >> 9); {
	case first >= FirstAGPRSlot:
		return FileAGPR, first - FirstAGPRSlot
	case first >= FirstVGPRSlot:
		return FileVGPR, first - FirstVGPRSlot
	case first < firstSpecialSlot:
		return FileSGPR, first
	case first >= slotTTMP && first < slotTTMP+16:
		return FileTTMP, first - slotTTMP
	default:
		return FileSpecial, first
	}
}

// IsVector reports whether a physical register is a VGPR or an AGPR.
func IsVector(r target.Reg) bool { return r>>9 >= FirstVGPRSlot }

// Overlap reports whether two physical registers share a bit.
func Overlap(a, b target.Reg) bool { return a.Overlaps(b) }

// Contains reports whether physical register inner lies within outer.
func Contains(outer, inner target.Reg) bool {
	return outer>>8 <= inner>>8 && inner>>8+inner&0xff <= outer>>8+outer&0xff
}

// Part gives a part of a physical register, without asking whether it is aligned.
func Part(r target.Reg, sub target.SubReg) target.Reg {
	if sub == 0 {
		return r
	}
	return r&^0xff + target.Reg(sub)
}

// Dword gives the i-th 32 bits of a physical register.
func Dword(r target.Reg, i int) target.Reg { return Part(r, Sub(i, 1)) }

// ScalarAlignment is the multiple of which a tuple of n scalar registers starts.
func ScalarAlignment(n int) int {
	if n > 2 {
		return 4
	}
	return n
}

func validTuple(n int) bool { return n >= 1 && n <= 12 || n == 16 || n == 32 }

// PartOf gives the physical register that is part sub of r, or NoReg.
func (*Machine) PartOf(r target.Reg, sub target.SubReg) target.Reg {
	part := Part(r, sub)
	first, n := Slots(part)
	if !Contains(r, part) || !IsVector(r) && first%ScalarAlignment(n) != 0 {
		return target.NoReg
	}
	return part
}

// Reserved reports whether r is never allocated, and may be read without a definition.
func (*Machine) Reserved(r target.Reg) bool {
	file, _ := Locate(r)
	return (file == FileSpecial || file == FileTTMP) && !Overlap(r, VCC) && r != SCC
}

// Constant reports whether r always reads as the same value.
func (*Machine) Constant(r target.Reg) bool {
	return Overlap(r, Null64) || r >= SharedBase&^0xff && r < PopsExitingWave&^0xff
}

// RegName gives the name of a physical register in MIR.
func (m *Machine) RegName(r target.Reg) string {
	if slot, _ := Slots(r); Bits(r) == 32 && !IsHighHalf(r) && slot < len(slotNames()) {
		return slotNames()[slot]
	}
	return m.spell(r)
}

// slotNames are those of the 32-bit registers.
var slotNames = sync.OnceValue(func() (names []string) {
	for slot := range FirstAGPRSlot {
		names = append(names, new(Machine).spell(AtSlot(slot, 1)))
	}
	return names
})

func (m *Machine) spell(r target.Reg) string {
	if Bits(r) == 16 {
		whole := r&^0x1ff + dword
		if IsHighHalf(r) {
			return m.spell(whole) + "_hi16"
		}
		return m.spell(whole) + "_lo16"
	}
	file, first := Locate(r)
	if file == FileSpecial {
		return specialName(r)
	}
	_, n := Slots(r)
	name := make([]byte, 0, 64)
	for i := range n {
		name = strconv.AppendInt(append(append(name, '_'), files[file].prefix...), int64(first+i), 10)
	}
	return string(name[1:])
}

func specialName(r target.Reg) string {
	for _, s := range &specials {
		if s.reg == r {
			return s.name
		}
	}
	for _, s := range &specials {
		switch name := strings.TrimSuffix(s.name, "64"); {
		case Bits(s.reg) != 64:
		case Dword(s.reg, 0) == r:
			return name + "_lo"
		case Dword(s.reg, 1) == r:
			return name + "_hi"
		}
	}
	return "noreg"
}

// PhysReg finds a register by its name in MIR.
func (m *Machine) PhysReg(name string) (target.Reg, bool) {
	if r, ok := parseTuple(name); ok {
		return r, true
	}
	for sub, suffix := range [...]string{"_lo16", "_hi16"} {
		if whole, ok := strings.CutSuffix(name, suffix); ok {
			r, ok := m.PhysReg(whole)
			return Part(r, target.SubRegAt(16*sub, 16)), ok && Bits(r) == 32
		}
	}
	for _, s := range &specials {
		if s.name == name {
			return s.reg, true
		}
	}
	for i := firstSpecialSlot; i < FirstVGPRSlot && name != "noreg"; i++ {
		if r := AtSlot(i, 1); specialName(r) == name {
			return r, true
		}
	}
	return target.NoReg, false
}

func parseTuple(name string) (target.Reg, bool) {
	const prefixLength = 4
	for kind := range files {
		file := &files[kind]
		if len(name) <= prefixLength || name[:prefixLength] != file.prefix[:prefixLength] {
			continue
		}
		first, n := 0, 0
		for rest, more := name, true; more; n++ {
			end, number := prefixLength, 0
			for ; end < len(rest) && rest[end]-'0' < 10 && number < file.count; end++ {
				number = 10*number + int(rest[end]-'0')
			}
			if n == 0 {
				first = number
			}
			if end == prefixLength || rest[:prefixLength] != file.prefix || number != first+n || number >= file.count {
				return target.NoReg, false
			}
			if rest, more = strings.CutPrefix(rest[end:], "_"); !more && rest != "" {
				return target.NoReg, false
			}
		}
		aligned := File(kind) >= FileVGPR || first%ScalarAlignment(n) == 0
		return AtSlot(file.first+first, n), aligned && validTuple(n)
	}
	return target.NoReg, false
}

// The sub-register indices that rules name often; Sub gives any other.
const (
	Lo16 target.SubReg = 1
	Hi16 target.SubReg = 1<<8 | 1
	Sub0 target.SubReg = 2
	Sub1 target.SubReg = 2<<8 | 2
	Sub2 target.SubReg = 4<<8 | 2
	Sub3 target.SubReg = 6<<8 | 2
)

// Sub gives the index of n 32-bit parts from part first.
func Sub(first, n int) target.SubReg { return target.SubReg(first<<9 | n*2) }

// SubRegName spells a sub-register index as MIR does.
func (*Machine) SubRegName(sub target.SubReg) string {
	first := sub.Offset() / 32
	if sub.Bits() == 16 {
		half := [...]string{"lo16", "hi16"}[sub.Offset()/16%2]
		if first == 0 {
			return half
		}
		return "sub" + strconv.Itoa(first) + "_" + half
	}
	name := make([]byte, 0, 64)
	for i := range sub.Bits() / 32 {
		name = strconv.AppendInt(append(name, "_sub"...), int64(first+i), 10)
	}
	return strings.TrimPrefix(string(name), "_")
}

// SubRegIndex finds a sub-register index by its name in MIR.
func (m *Machine) SubRegIndex(name string) (target.SubReg, bool) {
	head, _, _ := strings.Cut(name, "_")
	first, _ := strconv.Atoi(strings.TrimPrefix(head, "sub"))
	n := strings.Count(name, "_") + 1
	sub := Sub(first, n)
	switch {
	case strings.HasSuffix(name, "lo16"):
		sub, n = target.SubRegAt(32*first, 16), 1
	case strings.HasSuffix(name, "hi16"):
		sub, n = target.SubRegAt(32*first+16, 16), 1
	}
	return sub, first >= 0 && first+n <= 32 && m.SubRegName(sub) == name
}
