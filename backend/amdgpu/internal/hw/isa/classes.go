package isa

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/litrun/litrun/backend/internal/mir/target"
)

// The register banks. A value in VCCBank is a lane mask.
var (
	SGPRBank = &target.Bank{Name: "sgpr"}
	VGPRBank = &target.Bank{Name: "vgpr"}
	AGPRBank = &target.Bank{Name: "agpr"}
	VCCBank  = &target.Bank{Name: "vcc"}
)

// members says which groups of registers a class holds. With the width, that decides how classes relate.
type members uint32

const (
	sgprsClobbered    members = 1 << iota // not preserved by a call
	sgprsGfxClobbered                     // not preserved by a call to an amdgpu_gfx function
	sgprsOther
	ttmps
	namedScalars
	nullReg
	execLo
	execHi
	m0Reg
	vgprsLowEven
	vgprsLowOdd
	vgprsHighEven
	vgprsHighOdd
	agprsEven
	agprsOdd
	ldsDirect
	placeholders
	sccReg

	sgprs      = sgprsClobbered | sgprsGfxClobbered | sgprsOther
	plainSRegs = sgprs | ttmps | namedScalars | nullReg
	sregs      = plainSRegs | execLo | execHi | m0Reg
	vgprsLow   = vgprsLowEven | vgprsLowOdd
	vgprsEven  = vgprsLowEven | vgprsHighEven
	vgprs      = vgprsLow | vgprsHighEven | vgprsHighOdd
	agprs      = agprsEven | agprsOdd
)

const maxClasses = 192

type classTable struct {
	n       int
	classes [maxClasses]target.RegClass
	members [maxClasses]members
	// byWidth lists the classes of each width in units of 16 bits, the largest first; lane mask classes under 0.
	byWidth [65][]listedClass
}

// listedClass repeats a class's members, so that a search reads one run of memory.
type listedClass struct {
	*target.RegClass
	members members
}

var classes classTable

func newClass(name string, width int, m members, allocatable bool) *target.RegClass {
	t := &classes
	c := &t.classes[t.n]
	*c = target.RegClass{ID: t.n, Name: name, Bits: width, Allocatable: allocatable}
	c.Even = m&^(vgprsEven|agprsEven) == 0 && width > 32
	switch {
	case m&^vgprs == 0:
		c.Bank = VGPRBank
	case m&^agprs == 0:
		c.Bank = AGPRBank
	case m&(vgprs|agprs) == 0:
		c.Bank = SGPRBank
	}
	t.members[t.n] = m
	list, size := &t.byWidth[width/16], bits.OnesCount32(uint32(m))
	at := 0
	for at < len(*list) && bits.OnesCount32(uint32((*list)[at].members)) >= size {
		at++
	}
	*list = slices.Insert(*list, at, listedClass{c, m})
	t.n++
	return c
}

// The classes that rules name. SGPRClass, VGPRClass and their like give the others.
var (
	SCCClass         = newClass("scc_class", 1, sccReg, false)
	SReg1            = newClass("sreg_1", 1, sregs, false)
	SReg1XExec       = newClass("sreg_1_xexec", 1, plainSRegs, false)
	VReg1            = newClass("vreg_1", 1, 0, true)
	VGPR16           = newClass("vgpr_16", 16, vgprs, true)
	SGPRLo16         = newClass("sgpr_lo16", 16, sgprs, true)
	VGPR32           = newClass("vgpr_32", 32, vgprs, true)
	AGPR32           = newClass("agpr_32", 32, agprs, true)
	AV32             = newClass("av_32", 32, vgprs|agprs, true)
	VS32             = newClass("vs_32", 32, vgprs|sregs|ldsDirect, false)
	SReg32           = newClass("sreg_32", 32, sregs, true)
	SReg32XM0        = newClass("sreg_32_xm0", 32, sregs&^m0Reg, true)
	SReg32XExec      = newClass("sreg_32_xexec", 32, plainSRegs|m0Reg, true)
	SReg32XExecHi    = newClass("sreg_32_xexec_hi", 32, sregs&^execHi, true)
	SReg32XM0XExec   = newClass("sreg_32_xm0_xexec", 32, plainSRegs, true)
	SGPR32           = newClass("sgpr_32", 32, sgprs, true)
	SReg64           = newClass("sreg_64", 64, sregs&^m0Reg, true)
	SReg64XExec      = newClass("sreg_64_xexec", 64, plainSRegs, true)
	SReg64XExecXNull = newClass("sreg_64_xexec_xnull", 64, plainSRegs&^nullReg, true)
	SGPR64           = newClass("sgpr_64", 64, sgprs, true)
	CCRSGPR64        = newClass("ccr_sgpr_64", 64, sgprsClobbered, true)
	GfxCCRSGPR64     = newClass("gfx_ccr_sgpr_64", 64, sgprsGfxClobbered, true)
	VS64             = newClass("vs_64", 64, vgprs|sregs&^m0Reg, false)
	SGPR128          = newClass("sgpr_128", 128, sgprs, true)
	SGPR256          = newClass("sgpr_256", 256, sgprs, true)

	classByName = addOtherClasses()
)

func addOtherClasses() map[string]*target.RegClass {
	newClass("vs_16", 16, vgprs|sregs|ldsDirect, false)
	newClass("vs_16_lo128", 16, vgprsLow|sregs|ldsDirect, false)
	newClass("vgpr_16_lo128", 16, vgprsLow, false)
	newClass("sreg_lo16", 16, sregs, false)
	newClass("agpr_lo16", 16, agprs, false)
	newClass("vs_32_lo128", 32, vgprsLow|sregs|ldsDirect, false)
	newClass("vgpr_32_lo128", 32, vgprsLow, true)
	newClass("vregorlds_32", 32, vgprs|ldsDirect, false)
	newClass("sregorlds_32", 32, sregs|ldsDirect, false)
	newClass("sreg_32_xexec_hi_and_sreg_32_xm0", 32, plainSRegs|execLo, true)
	newClass("ttmp_32", 32, ttmps, false)
	newClass("m0_class", 32, m0Reg, false)
	newClass("pseudo_sreg_32", 32, placeholders, false)
	newClass("ttmp_64", 64, ttmps, false)
	newClass("sreg_128_xnull", 128, sgprs|ttmps, false)
	newClass("sreg_256_xnull", 256, sgprs|ttmps, false)
	newClass("pseudo_sreg_128", 128, placeholders, false)
	for n := 2; n <= 32; n++ {
		if !validTuple(n) {
			continue
		}
		width := 32 * n
		suffix := "_" + strconv.Itoa(width)
		newClass("vreg"+suffix, width, vgprs, true)
		newClass("areg"+suffix, width, agprs, true)
		newClass("av"+suffix, width, vgprs|agprs, true)
		newClass("vreg"+suffix+"_align2", width, vgprsEven, true)
		newClass("areg"+suffix+"_align2", width, agprsEven, true)
		newClass("av"+suffix+"_align2", width, vgprsEven|agprsEven, true)
		if n > 2 {
			newClass("sreg"+suffix, width, sgprs|ttmps|nullReg, false)
		}
		if n != 2 && n != 4 && n != 8 {
			newClass("sgpr"+suffix, width, sgprs, true)
		}
	}
	byName := make(map[string]*target.RegClass, classes.n)
	for i := range classes.n {
		byName[classes.classes[i].Name] = &classes.classes[i]
	}
	return byName
}

func membersOf(c *target.RegClass) members { return classes.members[c.ID] }

// largestWithin gives the largest class of a width whose registers are all in m, or nil.
func largestWithin(width int, m members, allocatable bool) *target.RegClass {
	if width > 1024 || width%16 != 0 {
		return nil
	}
	for _, c := range classes.byWidth[width/16] {
		if c.members&^m == 0 && c.RegClass != VReg1 && (c.Allocatable || !allocatable) {
			return c.RegClass
		}
	}
	return nil
}

// Class finds a class by its name in MIR, or gives nil.
func (*Machine) Class(name string) *target.RegClass { return classByName[name] }

// Bank finds a bank by its name in MIR, or gives nil.
func (*Machine) Bank(name string) *target.Bank {
	for _, bank := range [...]*target.Bank{SGPRBank, VGPRBank, VCCBank, AGPRBank} {
		if bank.Name == name {
			return bank
		}
	}
	return nil
}

// CommonSubclass gives the largest class within both, or nil.
func (*Machine) CommonSubclass(a, b *target.RegClass) *target.RegClass {
	switch {
	case a == b:
		return a
	case a == nil || b == nil:
		return nil
	case a.Bits != b.Bits && (a.Bits != 1 && b.Bits != 1 || max(a.Bits, b.Bits) > 64):
		return nil
	}
	return largestWithin(max(a.Bits, b.Bits), membersOf(a)&membersOf(b), false)
}

// IsSubclass reports whether every register of c is in super.
func IsSubclass(c, super *target.RegClass) bool {
	return c == super || (c.Bits == super.Bits || super.Bits == 1) && c != VReg1 && membersOf(c)&^membersOf(super) == 0
}

// AllocatableClass gives the largest class within c that a virtual register may have, or nil.
func AllocatableClass(c *target.RegClass) *target.RegClass {
	if c == nil || c.Allocatable {
		return c
	}
	// Of a class that spans the files, the vector part is the larger.
	if m := membersOf(c) & vgprs; m != 0 {
		return largestWithin(c.Bits, m, true)
	}
	return largestWithin(c.Bits, membersOf(c), true)
}

// HasVGPRs reports whether a class holds any VGPR.
func HasVGPRs(c *target.RegClass) bool { return membersOf(c)&vgprs != 0 || c == VReg1 }

// HasAGPRs reports whether a class holds any AGPR.
func HasAGPRs(c *target.RegClass) bool { return membersOf(c)&agprs != 0 }

// HasSGPRs reports whether a class holds any scalar register.
func HasSGPRs(c *target.RegClass) bool { return membersOf(c)&sregs != 0 }

func groupOf(r target.Reg) members {
	switch file, n := Locate(r); {
	case file == FileVGPR:
		return vgprsLowEven << (n%2 + n/128*2)
	case file == FileAGPR:
		return agprsEven << (n % 2)
	case file == FileTTMP:
		return ttmps
	case file == FileSGPR && n < 30:
		return sgprsClobbered
	case file == FileSGPR && n >= 36 && n < 64:
		return sgprsGfxClobbered
	case file == FileSGPR:
		return sgprsOther
	case Overlap(r, EXECLo):
		return execLo
	case Overlap(r, EXECHi):
		return execHi
	case Overlap(r, M0):
		return m0Reg
	case Overlap(r, Null64):
		return nullReg
	case r == SCC:
		return sccReg
	case r == LDSDirect:
		return ldsDirect
	case r == Mode:
		return 0
	case r >= SPReg && r != PCReg:
		return placeholders
	}
	return namedScalars
}

// InClass reports whether a physical register is in a class.
func (*Machine) InClass(c *target.RegClass, r target.Reg) bool {
	group := groupOf(r)
	if group == placeholders && HasSGPRs(c) {
		return c.Bits == Bits(r) // they stand in for scalar registers until the frame is laid out
	}
	return membersOf(c)&group != 0 && (c.Bits == Bits(r) || c.Bits == 1 && Bits(r) <= 64)
}

// PhysClass gives the natural class of a physical register, or nil.
func (m *Machine) PhysClass(r target.Reg) *target.RegClass {
	switch group := groupOf(r); {
	case group == 0:
		return nil
	case r == SCC:
		return SCCClass
	case group&vgprs != 0:
		return m.vectorClass(Bits(r), vgprs, group&vgprsEven != 0)
	case group&agprs != 0:
		return m.vectorClass(Bits(r), agprs, group&agprsEven != 0)
	}
	return largestWithin(Bits(r), sregs, false)
}

func (m *Machine) vectorClass(width int, file members, even bool) *target.RegClass {
	if width > 32 && even && m.variant&alignedTuples != 0 {
		file &= vgprsEven | agprsEven
	}
	return largestWithin(width, file, false)
}

// VGPRClass gives the class of vector registers of a width, aligned if the subtarget needs it, or nil.
func (m *Machine) VGPRClass(width int) *target.RegClass {
	if width == 1 {
		return VReg1
	}
	return m.vectorClass(width, vgprs, true)
}

// AGPRClass gives the class of accumulator registers of a width, or nil.
func (m *Machine) AGPRClass(width int) *target.RegClass { return m.vectorClass(width, agprs, true) }

// SGPRClass gives the class of scalar registers of a width, or nil.
func SGPRClass(width int) *target.RegClass {
	if width == 16 {
		return SReg32
	}
	return largestWithin(width, sregs, true)
}

// BoolClass is the class of a lane mask, exec included.
func (m *Machine) BoolClass() *target.RegClass { return SGPRClass(m.WaveSize()) }

// WaveMaskClass is the class of a lane mask that cannot be exec.
func (m *Machine) WaveMaskClass() *target.RegClass {
	return largestWithin(m.WaveSize(), plainSRegs, true)
}

// ClassFor gives the class for a value of a width in a bank, or nil.
func (m *Machine) ClassFor(bank *target.Bank, width int) *target.RegClass {
	switch bank {
	case VCCBank:
		return m.WaveMaskClass()
	case SGPRBank:
		return SGPRClass(max(width, 32))
	case AGPRBank:
		return m.AGPRClass(max(width, 32))
	}
	if m.RealTrue16() {
		return m.VGPRClass(max(width, 16))
	}
	return m.VGPRClass(max(width, 32))
}

// SubRegClass gives the class of part sub of the registers of c, or nil if they have no such part.
func (*Machine) SubRegClass(c *target.RegClass, sub target.SubReg) *target.RegClass {
	if sub == 0 {
		return c
	}
	first, n := sub.Offset()/32, (sub.Bits()+31)/32
	if sub.Offset()+sub.Bits() > c.Bits || sub.Bits() == c.Bits || c.Bank == SGPRBank && first%ScalarAlignment(n) != 0 {
		return nil
	}
	m := membersOf(c)
	if m&sgprs != 0 {
		m |= sgprs
	}
	if m&^sgprs != 0 && c.Bank == SGPRBank && sub.Bits() <= 64 {
		m |= plainSRegs
	}
	if n == 1 || first%2 != 0 {
		m |= m & (vgprsEven | agprsEven) << 1
	}
	return largestWithin(sub.Bits(), m, false)
}

// SubClassWithSubReg gives the largest class within c whose registers all have part sub, or nil.
func (m *Machine) SubClassWithSubReg(c *target.RegClass, sub target.SubReg) *target.RegClass {
	if c == nil || m.SubRegClass(c, sub) == nil {
		return nil
	}
	return c
}

// MatchingSuperClass gives the largest class within super whose part sub is always in class part, or nil.
func (m *Machine) MatchingSuperClass(super, part *target.RegClass, sub target.SubReg) *target.RegClass {
	for _, listed := range classes.byWidth[super.Bits/16] {
		c := listed.RegClass
		if !IsSubclass(c, super) {
			continue
		}
		if p := m.SubRegClass(c, sub); p != nil && IsSubclass(p, part) {
			return c
		}
	}
	return nil
}
