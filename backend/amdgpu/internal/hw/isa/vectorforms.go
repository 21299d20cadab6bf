package isa

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

// A profile is the shape of a vector ALU row: "result=source,source options". The options are letters:
//
//	m  source modifiers      c  clamp              o  output modifier
//	s  op_sel                h  op_sel_hi          n  neg_lo and neg_hi
//	k  carry out             K  carry or mask in   t  the last source is tied to the result
//	l  no modifiers on the last source             !  the result is an early clobber
//	T  has true16 and fake16 forms                 U  has only those
//	x  has no SDWA or DPP form                     v  reads vcc
type profile struct {
	dst     Type
	srcs    []Type
	options string
	// half says how 16-bit operands are held: "", "_t16" or "_fake16".
	half string
}

const dppControls = "dpp_ctrl row_mask bank_mask bound_ctrl "

func parseProfile(shape string) profile {
	signature, options, _ := strings.Cut(shape, " ")
	dst, srcs, _ := strings.Cut(signature, "=")
	p := profile{dst: typeNamed(dst), options: options}
	for name := range strings.SplitSeq(srcs, ",") {
		p.srcs = append(p.srcs, typeNamed(name))
	}
	return p
}

func (p *profile) has(option byte) bool { return strings.IndexByte(p.options, option) >= 0 }

func (p *profile) when(option byte, text string) string {
	if p.has(option) {
		return text
	}
	return ""
}

// class names the registers for an operand, where file is "v" or "vs". The short encodings spend one bit of a
// 16-bit operand's number on its half.
func (p *profile) class(file string, t Type, short bool) string {
	width := max(t.Bits(), 32)
	if t.Bits() == 16 && p.half == "_t16" {
		width = 16
	}
	if short && t.Bits() == 16 && p.half != "" {
		return map[string]string{"v": "vgpr_", "vs": "vs_"}[file] + itoa(width) + "_lo128"
	}
	return file + itoa(width)
}

func (p *profile) result(short bool) string {
	if p.dst == NoType {
		return ""
	}
	return "vdst:" + p.class("v", p.dst, short) + p.when('!', "!") + " "
}

// source spells source i. It must be a VGPR unless the suffix is a type.
func (p *profile) source(i int, mods, short bool, suffix string) string {
	var s string
	if mods {
		s = "mods" + itoa(i) + " "
	}
	s += "src" + itoa(i) + ":"
	switch t := p.srcs[i]; {
	case i == 2 && p.has('t'):
		return s + p.class("v", t, short) + "@0 "
	case suffix == "":
		return s + p.class("v", t, short) + " "
	default:
		return s + p.class("vs", t, short) + suffix + " "
	}
}

func (p *profile) typed(i int) string { return "/" + types[p.srcs[i]].name }

// implicit spells the implicit registers of the forms that keep carries and masks in vcc.
func (p *profile) implicit(writesVCC bool) string {
	defs := ""
	if writesVCC || p.has('k') {
		defs = "vcc"
	}
	return "|" + defs + "|" + p.when('K', "vcc ") + "exec"
}

func (p *profile) e32() string {
	s := p.result(true) + "= " + p.source(0, false, true, p.typed(0))
	for i := 1; i < len(p.srcs); i++ {
		s += p.source(i, false, true, "")
	}
	return s + p.implicit(p.dst == NoType)
}

func (p *profile) e64() string {
	s := p.result(false)
	if p.dst == NoType || p.has('k') {
		s += "sdst:mask "
	}
	s += "= "
	for i := range p.srcs {
		mods := p.half == "_t16" || p.has('m') && (!p.has('l') || i < len(p.srcs)-1 || p.half != "")
		s += p.source(i, mods, false, p.typed(i))
	}
	s += p.when('K', "src2:xmask ") + p.when('c', "clamp ") + p.when('o', "omod ")
	if p.has('s') || p.half == "_t16" {
		s += "op_sel "
	}
	return s + p.when('h', "op_sel_hi ") + p.when('n', "neg_lo neg_hi ") + "||" + p.when('v', "vcc ") + "exec"
}

func (p *profile) sdwa() string {
	s := p.result(false)
	if p.dst == NoType {
		s = "sdst:mask "
	}
	s += "= "
	for i := range p.srcs {
		s += p.source(i, i < 2, false, p.typed(i)+"?")
	}
	s += "clamp "
	if p.dst.IsFloat() {
		s += "omod "
	}
	if p.dst != NoType {
		s += "dst_sel dst_unused "
	}
	s += "src0_sel "
	if len(p.srcs) > 1 {
		s += "src1_sel "
	}
	return s + p.implicit(p.has('l'))
}

func (p *profile) dpp() string {
	s := p.result(false) + "= "
	if !p.has('t') {
		s += "old:" + p.class("v", p.dst, false) + "@0 "
	}
	for i := range p.srcs {
		s += p.source(i, p.has('m') && i < 2, false, "")
	}
	return s + dppControls + p.implicit(false)
}

// expandVector emits the forms of a vector operation, whose family's encoding is that of its shortest form.
func expandVector(f form, emit func(form)) {
	p := parseProfile(f.shape)
	if p.has('t') {
		f.traits |= Accumulates
	}
	if p.has('c') && !p.dst.IsFloat() && p.dst != NoType && !p.srcs[0].IsFloat() {
		f.traits |= IntClamp
	}
	if p.has('T') || p.has('U') {
		for half, trait := range map[string]Traits{"_t16": True16, "_fake16": Fake16} {
			g, q := f, p
			g.name = f.name + half
			g.traits = f.traits | trait
			g.when = f.when&^0x7f | gfx11up | f.when&toGFX11&^toGFX10
			q.half = half
			q.emitForms(g, emit)
		}
		f.when |= toGFX10
	}
	if !p.has('U') {
		p.emitForms(f, emit)
	}
}

func (p *profile) emitForms(f form, emit func(form)) {
	if f.encoding == VOP3P {
		emit(f.with("", p.e64()))
		return
	}
	f.stem = f.name
	if f.encoding != VOP3 {
		f.traits |= HasShortForm
	}
	long := f.with("_e64", p.e64())
	long.encoding = VOP3
	emit(long)
	if f.encoding == VOP3 {
		return
	}
	f.when |= f.when >> shortShift & 0x7f
	if p.has('K') {
		f.traits &^= remat
	}
	short := f.with("_e32", p.e32())
	if f.encoding == VOPC {
		short.traits &^= raises
		f.traits &^= comm
	}
	emit(short)
	narrow := p.dst.Bits() <= 32 && !slices.ContainsFunc(p.srcs, func(t Type) bool { return t.Bits() > 32 })
	if p.has('x') || p.half != "" || !narrow {
		return
	}
	f.traits &^= MoveImm // these forms do more than move, and their first source is not the value
	sdwa := f.with("_sdwa", p.sdwa())
	sdwa.encoding, sdwa.when = SDWA, f.when|gfx8up|toGFX10
	if p.has('t') {
		sdwa.when |= toGFX8
	}
	emit(sdwa)
	if f.encoding != VOPC {
		dpp := f.with("_dpp", p.dpp())
		dpp.encoding = DPP
		dpp.traits = f.traits | conv
		dpp.when = f.when | gfx8up
		emit(dpp)
	}
}

// expandCompare emits a comparison for each condition; the row's name is what follows it.
func expandCompare(f form, emit func(form)) {
	kind := strings.TrimPrefix(f.name, "V_CMP*")
	conditions := "F LT EQ LE GT NE GE T"
	switch {
	case strings.HasPrefix(kind, "_CLASS"):
		f.name, f.base = "V_CMP"+kind, "V_CMP"+kind
		expandVector(f, emit)
		return
	case kind[1] == 'F':
		conditions = "F LT EQ LE GT LG GE O U NGE NLG NGT NLE NEQ NLT TRU"
	}
	for condition := range strings.FieldsSeq(conditions) {
		f.name = "V_CMP_" + condition + kind
		f.base = f.name
		expandVector(f, emit)
		expandCompareToExec(f, "", emit)
		if strings.HasSuffix(kind, "16") {
			expandCompareToExec(f, "_fake16", emit)
		}
	}
}

// expandCompareToExec emits the forms of a comparison that, from GFX10, write nothing but the exec mask.
func expandCompareToExec(f form, half string, emit func(form)) {
	p := parseProfile(f.shape)
	f.base = strings.Replace(f.name, "CMP", "CMPX", 1)
	f.name = f.base + half + "_nosdst"
	f.stem = f.base + half + "_nosdst"
	f.when = gfx10up
	f.traits = f.traits | HasShortForm
	p.half = half
	if half != "" {
		f.traits |= Fake16
	}
	short := f.with("_e32", strings.Replace(p.e32(), "|vcc|", "|exec|", 1))
	short.traits &^= raises
	emit(short)
	f.encoding = VOP3
	emit(f.with("_e64", strings.Replace(strings.TrimPrefix(p.e64(), "sdst:mask"), "||", "|exec|", 1)))
}

// The features that the vector rows ask for.
const (
	madMac   = needs * availability(subtarget.MadMacF32Insts)
	dlInsts  = needs * availability(subtarget.DLInsts)
	mai      = needs * availability(subtarget.MAIInsts)
	gfx90a   = needs * availability(subtarget.GFX90AInsts)
	gfx940   = needs * availability(subtarget.GFX940Insts)
	gfx103   = needs * availability(subtarget.GFX103Insts)
	madMix   = needs * availability(subtarget.MadMixInsts)
	fmaMix   = needs * availability(subtarget.FMAMixInsts)
	packed32 = needs * availability(subtarget.PackedFp32Ops)
	fp8      = needs * availability(subtarget.FP8ConversionInsts)
	bitop3   = needs * availability(subtarget.Bitop3Insts)

	// The generations on which an operation has a 32-bit form, if not all that have it.
	shortToGFX7  = toGFX7 << shortShift
	shortToGFX9  = toGFX9 << shortShift
	shortNot8or9 = notGFX8or9 << shortShift
	shortNever   = 0x7f << shortShift
)
