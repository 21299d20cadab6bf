// Package sdwa lets vector instructions read and write bytes and halves directly, in place of shifts and masks.
package sdwa

import (
	"math"
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A selection is an instruction that only picks a part of a register, or only moves a value into a part.
type selection struct {
	mi *mir.Instr
	// source is the operand that it works on.
	source       *mir.Operand
	part         int64
	signed, puts bool
	// narrow says that the result has 16 bits, and no sign above them.
	narrow bool
}

// Peephole folds selections into their neighbours until none is left that can be.
func Peephole(f *fn.Func) {
	selects := func(_ op.Code, info *isa.Info) bool {
		_, known := selectors[info.Root]
		return known
	}
	if !f.M.Has(subtarget.SDWA) || !f.MayHaveOne(selects) {
		return
	}
	for _, b := range f.Blocks {
		for round(f, b) {
		}
	}
}

func round(f *fn.Func, b *mir.Block) (changed bool) {
	var hosts []*mir.Instr
	var guests map[*mir.Instr][]selection
	for mi := range b.Instrs() {
		s, ok := match(f, mi)
		if !ok {
			continue
		}
		neighbours := f.Users(mi.Reg(0))
		if s.puts {
			neighbours = []*mir.Instr{f.Def(s.source.Reg())}
			if len(f.Users(s.source.Reg())) != 1 || s.source.Sub != 0 {
				continue
			}
		}
		if len(neighbours) == 1 && neighbours[0] != nil {
			neighbours[0] = throughVCC(f, neighbours[0])
		}
		if slices.ContainsFunc(neighbours, func(host *mir.Instr) bool { return host == nil || !canHost(f, host) }) {
			continue
		}
		if guests == nil {
			guests = map[*mir.Instr][]selection{}
		}
		for _, host := range neighbours {
			if guests[host] == nil {
				hosts = append(hosts, host)
			}
			guests[host] = append(guests[host], s)
		}
	}
	for _, host := range hosts {
		// A selection that is a host itself waits for the next round.
		ready := slices.DeleteFunc(guests[host], func(s selection) bool {
			return guests[s.mi] != nil || s.mi.Block() == nil
		})
		changed = host.Block() != nil && convert(f, host, ready) || changed
	}
	return changed
}

func constantOf(f *fn.Func, o *mir.Operand) int64 {
	if v, known := f.ConstantIn(o); known {
		return v
	}
	return -1
}

var fields = map[[2]int64]int64{
	{0, 8}: isa.SelByte0, {8, 8}: isa.SelByte1, {16, 8}: isa.SelByte2, {24, 8}: isa.SelByte3, {0, 16}: isa.SelWord0,
	{16, 16}: isa.SelWord1,
}

// A method is how an instruction says which bits it selects.
type method uint8

const (
	shift32 method = iota
	shift16
	extraction
	masking
)

// selectors are the operations that can be a selection, by their roots.
var selectors = map[op.Code]struct {
	by           method
	signed, puts bool
}{
	isa.V_LSHRREV_B32_e64:       {by: shift32},
	isa.V_ASHRREV_I32_e64:       {by: shift32, signed: true},
	isa.V_LSHLREV_B32_e64:       {by: shift32, puts: true},
	isa.V_LSHRREV_B16_e64:       {by: shift16},
	isa.V_ASHRREV_I16_e64:       {by: shift16, signed: true},
	isa.V_LSHLREV_B16_e64:       {by: shift16, puts: true},
	isa.V_LSHRREV_B16_opsel_e64: {by: shift16},
	isa.V_ASHRREV_I16_opsel_e64: {by: shift16, signed: true},
	isa.V_LSHLREV_B16_opsel_e64: {by: shift16, puts: true},
	isa.V_BFE_U32_e64:           {by: extraction},
	isa.V_BFE_I32_e64:           {by: extraction, signed: true},
	isa.V_AND_B32_e64:           {by: masking},
}

func match(f *fn.Func, mi *mir.Instr) (s selection, ok bool) {
	info := f.I(mi)
	if info.Encoding != isa.VOP2 && info.Encoding != isa.VOP3 || !info.HasOperand(isa.Src1) {
		return s, false
	}
	kind, known := selectors[info.Root]
	if !known || f.HasModifiers(mi) {
		return s, false
	}
	src0, src1 := f.Arg(mi, isa.Src0), f.Arg(mi, isa.Src1)
	s = selection{mi: mi, source: src1, signed: kind.signed, puts: kind.puts, narrow: kind.by == shift16}
	var offset, width int64
	switch kind.by {
	case shift32:
		offset = constantOf(f, src0)
		width = 32 - offset
	case shift16:
		offset, width = constantOf(f, src0), 8
		if offset != 8 {
			return s, false
		}
	case extraction:
		s.source, offset, width = src0, constantOf(f, src1), constantOf(f, f.Arg(mi, isa.Src2))
	case masking:
		mask := constantOf(f, src0)
		if mask == -1 {
			s.source, mask = src0, constantOf(f, src1)
		}
		if mask == math.MaxUint8 || mask == math.MaxUint16 {
			width = int64(bits.Len(uint(mask)))
		}
	}
	s.part, ok = fields[[2]int64{offset, width}]
	return s, ok && s.source.Reg().IsVirtual() && mi.Reg(0).IsVirtual()
}

// throughVCC gives a select its short form, which has an SDWA one, by copying its condition to vcc.
func throughVCC(f *fn.Func, mi *mir.Instr) *mir.Instr {
	if mi.Op != isa.V_CNDMASK_B32_e64 || f.HasModifiers(mi) || fn.LiveAfter(mi, isa.VCC) ||
		!f.IsVGPR(f.Arg(mi, isa.Src1).Reg()) {
		return mi
	}
	if src0 := f.Arg(mi, isa.Src0); f.IsSGPR(src0.Reg()) && f.M.ConstantBusLimit(mi.Op) < 2 {
		return mi
	}
	f.Emit(mi, op.COPY, mir.Def(f.M.VCC()), *f.Arg(mi, isa.Src2))
	return f.Convert(mi, isa.V_CNDMASK_B32_e32)
}

func canHost(f *fn.Func, mi *mir.Instr) bool {
	info := f.I(mi)
	if info.Encoding == isa.SDWA {
		return true
	}
	if !f.M.Available(info.SDWA) || info.Encoding == isa.DPP || mi.Op == isa.V_CNDMASK_B32_e64 ||
		info.HasOperand(isa.VDst) && info.HasOperand(isa.SDst) {
		return false
	}
	if f.ImmArg(mi, isa.OMod) != 0 && (!f.M.Has(subtarget.SDWAOmod) || !f.M.Info(info.SDWA).HasOperand(isa.OMod)) {
		return false
	}
	// On GFX8 a comparison can write only vcc; since, it cannot clamp.
	if !info.HasOperand(isa.VDst) && (f.ImmArg(mi, isa.Clamp) != 0 || info.Defs == 0 || !f.M.Has(subtarget.SDWASdst)) {
		return false
	}
	return !slices.ContainsFunc(mi.Operands(), func(o mir.Operand) bool { return !o.IsReg() && !o.IsImm() })
}

// within gives the part of a register that is part outer of its zero-extended part inner.
func within(outer, inner int64) (int64, bool) {
	switch {
	case outer == isa.SelDword:
		return inner, true
	case outer == inner && (outer == isa.SelByte0 || outer == isa.SelWord0),
		inner == isa.SelWord0 && outer <= isa.SelByte1:
		return outer, true
	case inner == isa.SelWord1 && outer <= isa.SelByte1:
		return outer + 2, true
	}
	return inner, inner == isa.SelWord1 && outer == isa.SelWord0
}

// fits reports whether the selection can become part of its host, and with which source.
func (s *selection) fits(f *fn.Func, host *mir.Instr) (source target.Role, part int64, ok bool) {
	info := f.I(host)
	current := func(role target.Role) int64 {
		if info.HasOperand(role) {
			return f.ImmArg(host, role)
		}
		return isa.SelDword
	}
	if s.puts {
		return 0, s.part, info.HasOperand(isa.VDst) && current(isa.DstSel) == isa.SelDword
	}
	for source := range target.Role(2) {
		if o := f.Arg(host, isa.Src0+source); o != nil && o.Reg() == s.mi.Reg(0) {
			part, ok = within(current(isa.Src0Sel+source), s.part)
			t := info.Types[info.At(isa.Src0+source)]
			// The bit that extends the sign of an integer negates a float.
			float := t.IsFloat() || info.Root == isa.V_CNDMASK_B32_e64
			// It fills all 32 bits, but before GFX10 selection relies on the zeros above a narrow result.
			tooWide := s.narrow && t.Bits() > 16 && f.M.Gen < subtarget.GFX10 && !masksHighHalf(f, host, source)
			return source, part, ok && (!s.signed || !float && !tooWide && current(isa.Src0Sel+source) == isa.SelDword)
		}
	}
	return 0, 0, false
}

// masksHighHalf reports whether mi is an and that drops the upper 16 bits of one of its two sources.
func masksHighHalf(f *fn.Func, mi *mir.Instr, source target.Role) bool {
	if f.I(mi).Root != isa.V_AND_B32_e64 {
		return false
	}
	mask := constantOf(f, f.Arg(mi, isa.Src1-source))
	return mask >= 0 && mask <= math.MaxUint16
}

func convert(f *fn.Func, host *mir.Instr, guests []selection) (changed bool) {
	for _, s := range guests {
		source, part, ok := s.fits(f, host)
		if !ok {
			continue
		}
		changed = true
		if f.I(host).Encoding != isa.SDWA {
			host = f.Convert(host, f.I(host).SDWA)
			for _, role := range [...]target.Role{isa.DstSel, isa.Src0Sel, isa.Src1Sel} {
				if o := f.Arg(host, role); o != nil {
					o.SetImm(isa.SelDword)
				}
			}
		}
		if s.puts {
			s.mi.Erase()
			host.Operand(0).SetReg(s.mi.Reg(0))
			f.Arg(host, isa.DstSel).SetImm(part)
			continue
		}
		f.Arg(host, isa.Src0+source).Set(fn.Source(s.source))
		f.Arg(host, isa.Src0Sel+source).SetImm(part)
		if s.signed {
			f.Arg(host, isa.Src0Mods+source).SetImm(f.Arg(host, isa.Src0Mods+source).Imm() | isa.ModSext)
		}
	}
	if changed {
		loadScalars(f, host)
	}
	return changed
}

// loadScalars moves constants, and all scalar sources but one, into vector registers.
func loadScalars(f *fn.Func, mi *mir.Instr) {
	room := f.M.Has(subtarget.SDWAScalar) && (!mi.Reads(isa.VCC) || f.M.ConstantBusLimit(mi.Op) > 1)
	for _, role := range [...]target.Role{isa.Src0, isa.Src1} {
		switch o := f.Arg(mi, role); {
		case o == nil || f.IsVGPR(o.Reg()):
		case o.IsReg() && room:
			room = false
		default:
			r := f.NewRegIn(isa.VGPR32)
			f.Emit(mi, isa.V_MOV_B32_e32, mir.Def(r), *o)
			o.Set(mir.Use(r))
		}
	}
}
