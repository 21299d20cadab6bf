package byinput

import (
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// load fits a load to its bank: scalar loads read whole words and, before GFX12, not three; vector ones at most four.
func (s *selector) load(mi *mir.Instr) {
	t, m := mi.Type(0), mi.Mem[0]
	switch scalar := s.scalar(mi.Reg(0)); {
	case !scalar && t.Bits() > 128:
		mi.Operand(1).SetReg(s.address)
		regbank.SplitLoad(s.b, mi, isa.VGPRBank)
	case !scalar:
	case t.Bits() == 96 && !s.m.Has(subtarget.ScalarDwordx3Loads) && m.Align() < 16:
		regbank.SplitLoad(s.b, mi, isa.SGPRBank)
	case t.Bits() == 96 && !s.m.Has(subtarget.ScalarDwordx3Loads):
		regbank.WidenLoad(s.b, mi, t.ElemBits())
	case t == mir.S32 && m.Type.Bytes() < 4 && !s.m.Has(subtarget.ScalarSubwordLoads):
		word, width := regbank.SGPR(t), m.Type.Bytes()*8
		loadInto := func(dst mir.Dst) mir.Reg { return s.b.Load(op.G_LOAD, dst, mi.Reg(1), m.Part(0, t)) }
		switch mi.Op {
		case op.G_SEXTLOAD:
			s.b.Value(op.G_SEXT_INREG, result(mi), mir.Use(loadInto(word)), mir.Imm(width))
		case op.G_ZEXTLOAD:
			s.b.Op(op.G_AND, result(mi), loadInto(word), s.b.Constant(word, 1<<width-1))
		default:
			loadInto(result(mi))
		}
		mi.Erase()
	}
}

// prefetch keeps the hint only where the scalar unit can act on it.
func (s *selector) prefetch(mi *mir.Instr) {
	space := mi.Type(0).AddrSpace()
	if !s.m.Has(subtarget.Prefetch) || !s.m.Has(subtarget.SafeSMEMPrefetch) || !s.scalar(mi.Reg(0)) ||
		!addrspace.IsFlatGlobal(space) && space != addrspace.Constant32 {
		mi.Erase()
	}
}

// stackAllocation bumps the stack pointer, which counts the bytes of all lanes, by the largest size that a lane asks
// for.
func (s *selector) stackAllocation(mi *mir.Instr) {
	word := regbank.SGPR(mir.S32)
	pointer := regbank.SGPR(mi.Type(0))
	size := mi.Reg(1)
	align := mi.Imm(2)
	if !s.scalar(size) {
		size = s.b.Call(intrinsic.WaveReduceUmax, []mir.Dst{word}, mir.Use(size), mir.Imm(0)).Reg(0)
	}
	const stackAlign = 16
	sp, lanesLog := fn.InfoOf(s.f).StackPointer, bits.TrailingZeros(uint(s.m.WaveSize()))
	scaled := s.b.Op(op.G_SHL, word, size, s.b.Constant(word, int64(lanesLog)))
	// A pointer counts the bytes of one lane. llc 21 gives out the stack pointer as it is, far beyond the stack.
	rescale := s.f.FromIR && !s.m.Has(subtarget.FlatScratchEnabled)
	var start mir.Dst = result(mi)
	if rescale {
		start = pointer
	}
	top := s.b.Copy(pointer, sp)
	if align > stackAlign {
		raised := s.b.Op(op.G_PTR_ADD, pointer, top, s.b.Constant(word, align<<lanesLog-1))
		top = s.b.Op(op.G_PTRMASK, start, raised, s.b.Constant(word, -(align<<lanesLog)))
	} else {
		top = s.b.Copy(start, top)
	}
	s.b.Copy(mir.Into(sp), s.b.Op(op.G_PTR_ADD, pointer, top, scaled))
	if rescale {
		address := s.b.Op(op.G_LSHR, word, s.b.Op(op.G_PTRTOINT, word, top), s.b.Constant(word, int64(lanesLog)))
		s.b.Op(op.G_INTTOPTR, result(mi), address)
	}
	mi.Erase()
}

var vectorBufferLoads = map[op.Code]op.Code{
	isa.G_AMDGPU_S_BUFFER_LOAD:        isa.G_AMDGPU_BUFFER_LOAD,
	isa.G_AMDGPU_S_BUFFER_LOAD_UBYTE:  isa.G_AMDGPU_BUFFER_LOAD_UBYTE,
	isa.G_AMDGPU_S_BUFFER_LOAD_SBYTE:  isa.G_AMDGPU_BUFFER_LOAD_SBYTE,
	isa.G_AMDGPU_S_BUFFER_LOAD_USHORT: isa.G_AMDGPU_BUFFER_LOAD_USHORT,
	isa.G_AMDGPU_S_BUFFER_LOAD_SSHORT: isa.G_AMDGPU_BUFFER_LOAD_SSHORT,
}

// scalarBufferLoad turns a scalar buffer load with a divergent operand into vector ones.
func (s *selector) scalarBufferLoad(mi *mir.Instr) {
	if s.scalar(mi.Reg(0)) {
		return
	}
	t := mi.Type(0)
	descriptor := mi.Reg(1)
	loads := 1
	align := int64(1)
	if t.Bits() == 256 || t.Bits() == 512 {
		loads = t.Bits() / 128
		align, t = int64(16*loads), mir.Scalar(128)
		if mi.Type(0).IsVector() {
			t = mi.Type(0).WithLanes(mi.Type(0).Lanes() / loads)
		}
	}
	at := s.bufferOffsets(mi.Reg(2), align)
	index := s.b.Constant(regbank.VGPR(mir.S32), 0)
	m := &mir.MemOperand{
		Flags: mir.MemLoad | mir.MemDereferenceable | mir.MemInvariant, Type: mir.Scalar(t.Bytes() * 8), BaseAlign: 4,
	}
	if at.known != 0 {
		m = m.Part(at.known, m.Type)
	}
	parts := make([]mir.Reg, loads)
	for i := range parts {
		var dst mir.Dst = regbank.VGPR(t)
		if loads == 1 {
			dst = result(mi)
		}
		load := s.b.Build(vectorBufferLoads[mi.Op], []mir.Dst{dst}, mir.Use(descriptor), mir.Use(index),
			mir.Use(at.vector),
			mir.Use(at.scalar), mir.Imm(at.immediate+int64(16*i)), mir.Imm(0), mir.Imm(0))
		load.Mem, parts[i] = []*mir.MemOperand{m}, load.Reg(0)
		// The offsets that llc prints lag by one load. Nothing relies on them, as the address is unknown.
		if i > 0 {
			m = m.Part(at.known+int64(16*i), m.Type)
		}
	}
	dst, last := result(mi), mi.Prev()
	s.b.SetAfter(mi)
	mi.Erase()
	if !s.scalar(descriptor) {
		s.waterfall(s.f.Def(parts[0]), last, []mir.Reg{descriptor})
	}
	if loads > 1 {
		s.b.Merge(dst, parts...)
	}
}

// offsets are the three parts of a buffer address; known is their sum if that is a constant.
type offsets struct {
	vector, scalar   mir.Reg
	immediate, known int64
}

func (s *selector) bufferOffsets(sum mir.Reg, align int64) offsets {
	vector, scalar := regbank.VGPR(mir.S32), regbank.SGPR(mir.S32)
	if total, ok := s.f.DirectConstant(sum); ok {
		if rest, immediate, ok := regbank.SplitBufferOffset(s.m, uint32(total), uint32(align)); ok {
			return offsets{s.b.Constant(vector, 0), s.b.Constant(scalar, rest), immediate, rest + immediate}
		}
	}
	base, constant := regbank.BaseAndOffset(s.f, sum)
	if rest, immediate, ok := regbank.SplitBufferOffset(s.m, uint32(constant), uint32(align)); ok &&
		int32(constant) > 0 && base != 0 {
		if !s.scalar(base) {
			return offsets{vector: base, scalar: s.b.Constant(scalar, rest), immediate: immediate}
		} else if rest == 0 {
			return offsets{vector: s.b.Constant(vector, 0), scalar: base, immediate: immediate}
		}
	}
	if add := s.f.SourceBy(op.G_ADD, sum); add != nil && int32(constant) >= 0 {
		if x, y := s.f.Source(add.Reg(1)), s.f.Source(add.Reg(2)); s.scalar(y) && !s.scalar(x) {
			return offsets{vector: x, scalar: y}
		} else if s.scalar(x) && !s.scalar(y) {
			return offsets{vector: y, scalar: x}
		}
	}
	if s.scalar(sum) {
		sum = s.b.Copy(vector, sum)
	}
	return offsets{vector: sum, scalar: s.b.Constant(scalar, 0)}
}
