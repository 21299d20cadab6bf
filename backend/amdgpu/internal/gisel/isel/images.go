package isel

import (
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// image selects an image instruction. The legalizer has packed its address, and added an operand that says whether
// the coordinates (bit 0) and the gradients (bit 1) have 16 bits.
func (s *selector) image(mi *mir.Instr) bool {
	about, first := intrinsic.ImageOf(mi.Intrinsic()), mi.NumDefs()+1
	arg := func(i int) *mir.Operand { return mi.Operand(first + i) }
	control, packing := arg(about.TexFailCtrl).Imm(), arg(about.NumArgs).Imm()
	tfe := control & 1
	lwe := control >> 1 & 1
	a16 := packing&1 != 0
	g16 := packing&2 != 0
	d16 := mi.Op == isa.G_AMDGPU_INTRIN_IMAGE_LOAD_D16 || mi.Op == isa.G_AMDGPU_INTRIN_IMAGE_STORE_D16
	policy, _ := s.cachePolicy(arg(about.CachePolicy).Imm())
	if control > 3 || a16 && !g16 && !s.m.Has(subtarget.G16) || tfe != 0 && s.m.Has(subtarget.GFX90AInsts) {
		mir.Refuse(mi)
	}

	narrowGradients := g16 && s.m.Has(subtarget.G16) && about.NumGradients > 0
	form := isa.ImageForm{Operation: isa.ImageOperationFor(about, narrowGradients)}
	if form.Operation != nil && (form.Operation.Retired && s.m.Gen >= subtarget.GFX11 ||
		form.Operation.Recent && s.m.Gen < subtarget.GFX11 ||
		s.m.Has(subtarget.GFX90AInsts) && (form.Operation.Extended || !s.m.Has(subtarget.ImageInsts))) {
		mir.StopOn(lacking(mi))
	}
	var mask int64
	var fields []field
	var dst mir.Reg
	if about.Atomic {
		form.Data = s.f.Bits(arg(0).Reg()) / 32
		mask, policy = 1<<form.Data-1, policy|isa.CPolGLC
	} else {
		mask, form.Data = arg(about.DMask).Imm(), 4
		if !about.Gather4 {
			form.Data = bits.OnesCount64(uint64(mask))
		}
		if d16 && !s.m.Has(subtarget.UnpackedD16VMEM) {
			form.Data = (form.Data + 1) / 2
		}
		if about.Store {
			form.Data = (s.f.Bits(arg(0).Reg()) + 31) / 32
		} else if about.NoReturn {
			form.Data = 0
		}
	}
	if about.NumData > 0 {
		fields = append(fields, reg(isa.VData, arg(0).Reg()))
	}
	if mi.NumDefs() > 0 {
		dst = mi.Reg(0)
	}
	form.Data += bitIf(control != 0, 1)

	registers := 0
	for i := about.VAddrStart; i < about.VAddrEnd && (!arg(i).IsReg() || arg(i).Reg() != 0); i++ {
		if arg(i).IsReg() {
			fields = append(fields, reg(isa.VAddr, arg(i).Reg()))
			registers, form.Address = registers+1, form.Address+(s.f.Bits(arg(i).Reg())+31)/32
		}
	}
	form.Encoding = s.m.ImageEncoding(registers > 1)
	code := form.Opcode()
	if code == op.Invalid {
		mir.Refuse(mi)
	}

	unorm := int64(1)
	if about.Sampler {
		unorm, fields = arg(about.Unorm).Imm()&1, append(fields, reg(isa.SSamp, arg(about.Samp).Reg()))
	}
	flag := func(on bool) int { return bitIf(on, -1) }
	fields = append(fields, reg(isa.SRsrc, arg(about.Rsrc).Reg()), imm(isa.DMask, mask),
		imm(isa.Dim, about.Dim.Encoding),
		imm(isa.Unorm, unorm), imm(isa.CPol, policy), imm(isa.R128, flag(a16 && s.m.Has(subtarget.R128A16))),
		imm(isa.A16, flag(a16)),
		imm(isa.TFE, tfe), imm(isa.LWE, lwe), imm(isa.DA, flag(about.Dim.Array)), imm(isa.D16, flag(d16)))
	if about.AtomicX2 && !s.f.HasUses(dst) {
		dst = s.f.NewRegIn(s.m.VGPRClass(32 * form.Data))
	}
	if control == 0 {
		s.emitAccess(mi, code, dst, fields)
		return true
	}
	// A failed fetch writes only the status word, so the rest must start as zero.
	initial := s.zeroed(s.classOf(dst), form.Data)
	selected := s.fit(inherit(s.build(code, dst, fields...), mi))
	selected.Add(use(initial).With(mir.Implicit)).Tie(0, selected.Len()-1)
	return true
}

// zeroed builds the initial value of a result with a status word: all zero, or without strict nulls only that word.
func (s *selector) zeroed(c *target.RegClass, words int) mir.Reg {
	value := s.b.Value(op.IMPLICIT_DEF, mir.InClass(c))
	for i := range words {
		if i == words-1 || s.m.Has(subtarget.EnablePRTStrictNull) {
			value = s.b.Value(op.INSERT_SUBREG, mir.InClass(c), use(value), use(s.vectorConstant(0)),
				mir.SubRegIndex(isa.Sub(i, 1)))
		}
	}
	return value
}
