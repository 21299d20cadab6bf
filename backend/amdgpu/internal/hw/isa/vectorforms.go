package isa

import (
	"cmp"
	"slices"
	"strings"
)

// options is a set of the modifiers, extra operands and forms that a vector operation has.
type options uint16

const (
	sourceModifiers options = 1 << iota
	// plainLastSource takes the modifiers from the last source again.
	plainLastSource
	clamp
	outputModifier
	opSel
	opSelHi
	negations
	carryOut
	// maskIn is a carry or a condition, which the short forms take from vcc.
	maskIn
	readsVCC
	// tiedAddend makes the last source the result.
	tiedAddend
	earlyClobber
	// halfForms adds the true16 and fake16 forms of GFX11; onlyHalfForms has no others.
	halfForms
	onlyHalfForms
	noSDWAOrDPP

	floatModifiers  = sourceModifiers | clamp | outputModifier
	packedModifiers = sourceModifiers | clamp | opSel | opSelHi | negations
)

// A profile is the shape of a vector ALU row, such as "f32 = f32, i32", with its options. From it follow the operands
// in each encoding. A comparison's result is "mask".
type profile struct {
	result  Type
	sources []Type
	options options
	// halves is how 16-bit operands are held: InHalves, InLowHalves, or neither.
	halves Variant
	// exec is how a comparison writes the exec mask: AlsoExec, OnlyExec, or neither.
	exec Variant
}

const dppControls = "dpp_ctrl row_mask bank_mask bound_ctrl"

func profileOf(d *draft) profile {
	result, sources, _ := strings.Cut(d.row.shape, " = ")
	p := profile{options: d.row.has, exec: d.Variant & (AlsoExec | OnlyExec)}
	if result != "mask" {
		p.result = typeNamed(result)
	}
	for name := range strings.SplitSeq(sources, ", ") {
		p.sources = append(p.sources, typeNamed(name))
	}
	return p
}

func (p *profile) has(o options) bool { return p.options&o != 0 }

func (p *profile) compares() bool { return p.result == NoType }

// onlyIf gives the text of an operand that not all instructions have.
func onlyIf(present bool, text string) string {
	if present {
		return text
	}
	return ""
}

// class names the registers for an operand, where file is "v" or "vs". The short encodings spend one bit of a
// 16-bit operand's number on its half.
func (p *profile) class(file string, t Type, short bool) string {
	width := max(t.Bits(), 32)
	if t.Bits() == 16 && p.halves == InHalves {
		width = 16
	}
	switch {
	case !short || t.Bits() != 16 || p.halves == 0:
		return file + itoa(width)
	case file == "v":
		return "vgpr_" + itoa(width) + "_lo128"
	}
	return "vs_" + itoa(width) + "_lo128"
}

func (p *profile) vdst(short bool) string {
	if p.compares() {
		return ""
	}
	return "vdst:" + p.class("v", p.result, short) + onlyIf(p.has(earlyClobber), ",early") + " "
}

// A sourceKind is what may stand in a source.
type sourceKind uint8

const (
	onlyVGPRs sourceKind = iota
	noLiterals
	anything
)

func (p *profile) source(i int, kind sourceKind, modifiers, short bool) string {
	t := p.sources[i]
	head := onlyIf(modifiers, "mods"+itoa(i)+" ") + "src" + itoa(i) + ":"
	switch {
	case i == 2 && p.has(tiedAddend):
		return head + p.class("v", t, short) + ",tied "
	case kind == onlyVGPRs:
		return head + p.class("v", t, short) + " "
	}
	return head + p.class("vs", t, short) + "/" + types[t].name + onlyIf(kind == noLiterals, ",inline") + " "
}

// implicit spells the implicit registers of the forms that keep carries and masks in vcc.
func (p *profile) implicit(resultInVCC bool) string {
	writes := onlyIf(resultInVCC && p.exec != OnlyExec || p.has(carryOut), " vcc") + onlyIf(p.exec != 0, " exec")
	return "; writes" + writes + "; reads " + onlyIf(p.has(maskIn), "vcc ") + "exec"
}

func (p *profile) e32() string {
	s := p.vdst(true) + "= " + p.source(0, anything, false, true)
	for i := 1; i < len(p.sources); i++ {
		s += p.source(i, onlyVGPRs, false, true)
	}
	return s + p.implicit(p.compares())
}

func (p *profile) e64() string { return p.long(anything, "", "") }

// e64DPP is the 64-bit encoding with DPP, from GFX11.
func (p *profile) e64DPP() string {
	return p.long(onlyVGPRs, "old:"+p.class("v", p.result, false)+",tied ", dppControls)
}

func (p *profile) long(kind sourceKind, old, controls string) string {
	s := p.vdst(false) + onlyIf(p.compares() && p.exec != OnlyExec || p.has(carryOut), "sdst:mask ") + "= " + old
	for i := range p.sources {
		plain := p.has(plainLastSource) && i == len(p.sources)-1 && p.halves == 0
		s += p.source(i, kind, p.halves == InHalves || p.has(sourceModifiers) && !plain, false)
	}
	return s + onlyIf(p.has(maskIn), "src2:xmask ") +
		onlyIf(p.has(clamp), "clamp ") +
		onlyIf(p.has(outputModifier), "omod ") +
		onlyIf(p.has(opSel) || p.halves == InHalves, "op_sel ") +
		onlyIf(p.has(opSelHi), "op_sel_hi ") +
		onlyIf(p.has(negations), "neg_lo neg_hi") +
		controls +
		onlyIf(p.exec != 0, "; writes exec") +
		"; reads " + onlyIf(p.has(readsVCC), "vcc ") + "exec"
}

func (p *profile) sdwa() string {
	s := p.vdst(false) + onlyIf(p.compares() && p.exec == 0, "sdst:mask ") + "= "
	for i := range p.sources {
		s += p.source(i, noLiterals, i < 2, false)
	}
	return s + onlyIf(p.exec == 0, "clamp ") +
		onlyIf(p.result.IsFloat(), "omod ") +
		onlyIf(!p.compares(), "dst_sel dst_unused ") +
		"src0_sel " +
		onlyIf(len(p.sources) > 1, "src1_sel") +
		p.implicit(p.has(plainLastSource))
}

func (p *profile) dpp() string {
	s := p.vdst(false) + "= " + onlyIf(!p.has(tiedAddend), "old:"+p.class("v", p.result, false)+",tied ")
	for i := range p.sources {
		s += p.source(i, onlyVGPRs, p.has(sourceModifiers) && i < 2, false)
	}
	return s + dppControls + p.implicit(false)
}

var halfKinds = [...]struct {
	suffix  string
	variant Variant
	trait   Traits
}{
	{"_t16", InHalves, True16},
	{"_fake16", InLowHalves, Fake16},
}

// mayBeWanted reports whether suffixes can make the draft an instruction that is asked for.
func (d *draft) mayBeWanted() bool { return d.wanted == "" || strings.HasPrefix(d.wanted, d.name) }

// expandVector emits the forms of a vector operation, whose family's encoding is that of its shortest form.
func expandVector(d draft, emit func(draft)) {
	if !d.mayBeWanted() {
		return
	}
	p := profileOf(&d)
	d.profile, d.result = &p, p.result
	if p.has(tiedAddend) {
		d.traits |= Accumulates
	}
	if p.has(clamp) && !p.compares() && !p.result.IsFloat() && !p.sources[0].IsFloat() {
		d.traits |= IntClamp
	}
	if p.has(halfForms | onlyHalfForms) {
		for _, kind := range &halfKinds {
			half := d.with(kind.suffix, "").as(kind.variant).only(fromGFX11)
			half.traits |= kind.trait
			p.halves = kind.variant
			p.emitEncodings(half, emit)
		}
		d.on &= toGFX10
		p.halves = 0
	}
	if !p.has(onlyHalfForms) {
		p.emitEncodings(d, emit)
	}
}

func (p *profile) emitEncodings(d draft, emit func(draft)) {
	if !d.mayBeWanted() {
		return
	}
	if d.Encoding == VOP3P {
		emit(d.encoded("", (*profile).e64))
		return
	}
	d.name += onlyIf(p.exec == OnlyExec, "_nosdst")
	d.stem = d.name
	if d.Encoding != VOP3 {
		d.traits |= HasShortForm
	}
	long := d.encoded("_e64", (*profile).e64)
	long.Encoding = VOP3
	emit(long)
	// Only the operations that take a lane mask are listed in this form, which lets them take it from any register.
	if p.has(maskIn) {
		dpp := d.encoded("_e64_dpp", (*profile).e64DPP).only(fromGFX11)
		dpp.Encoding = DPP
		emit(dpp)
	}
	if d.Encoding == VOP3 {
		return
	}
	d.on &= cmp.Or(d.row.shortOn, everywhere)
	if p.has(maskIn) {
		d.traits &^= remat
	}
	short := d.encoded("_e32", (*profile).e32)
	if p.compares() {
		short.traits &^= mayTrap
		d.traits &^= commutes
	}
	emit(short)
	wide := p.result.Bits() > 32 || slices.ContainsFunc(p.sources, func(t Type) bool { return t.Bits() > 32 })
	if p.has(noSDWAOrDPP) || p.halves != 0 || p.exec == AlsoExec || wide {
		return
	}
	d.traits &^= MoveImm // these forms do more than move, and their first source is not the value
	sdwa := d.encoded("_sdwa", (*profile).sdwa).only(fromGFX8 & toGFX10)
	sdwa.Encoding = SDWA
	if p.has(tiedAddend) {
		sdwa.on &= gfx8
	}
	emit(sdwa)
	if !p.compares() {
		dpp := d.encoded("_dpp", (*profile).dpp).only(fromGFX8)
		dpp.Encoding = DPP
		dpp.traits |= convergent
		emit(dpp)
	}
}
