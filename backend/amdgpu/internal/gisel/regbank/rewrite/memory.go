package rewrite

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

// Prefetch keeps the hint only where the scalar unit can act on it.
func (w *Rewriter) Prefetch(mi *mir.Instr) {
	space := mi.Type(0).AddrSpace()
	if !w.M.Has(subtarget.Prefetch) || !w.M.Has(subtarget.SafeSMEMPrefetch) || !w.Scalar(mi.Reg(0)) ||
		!addrspace.IsFlatGlobal(space) && space != addrspace.Constant32 {
		mi.Erase()
	}
}

// StackAllocation bumps the stack pointer, which counts the bytes of all lanes, by the largest size that a lane asks
// for.
func (w *Rewriter) StackAllocation(mi *mir.Instr) {
	word := regbank.SGPR(mir.S32)
	pointer := regbank.SGPR(mi.Type(0))
	size := mi.Reg(1)
	align := mi.Imm(2)
	if !w.Scalar(size) {
		size = w.B.Call(intrinsic.WaveReduceUmax, []mir.Dst{word}, mir.Use(size), mir.Imm(0)).Reg(0)
	}
	const stackAlign = 16
	sp, lanesLog := fn.InfoOf(w.F).StackPointer, bits.TrailingZeros(uint(w.M.WaveSize()))
	scaled := w.B.Op(op.G_SHL, word, size, w.B.Constant(word, int64(lanesLog)))
	// A pointer counts the bytes of one lane. llc 21 gives out the stack pointer as it is, far beyond the stack.
	rescale := w.F.FromIR && !w.M.Has(subtarget.FlatScratchEnabled)
	var start mir.Dst = result(mi)
	if rescale {
		start = pointer
	}
	top := w.B.Copy(pointer, sp)
	if align > stackAlign {
		raised := w.B.Op(op.G_PTR_ADD, pointer, top, w.B.Constant(word, align<<lanesLog-1))
		top = w.B.Op(op.G_PTRMASK, start, raised, w.B.Constant(word, -(align<<lanesLog)))
	} else {
		top = w.B.Copy(start, top)
	}
	w.B.Copy(mir.Into(sp), w.B.Op(op.G_PTR_ADD, pointer, top, scaled))
	if rescale {
		address := w.B.Op(op.G_LSHR, word, w.B.Op(op.G_PTRTOINT, word, top), w.B.Constant(word, int64(lanesLog)))
		w.B.Op(op.G_INTTOPTR, result(mi), address)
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

// ScalarBufferLoad turns a scalar buffer load with a divergent operand into vector ones.
func (w *Rewriter) ScalarBufferLoad(mi *mir.Instr) {
	if w.Scalar(mi.Reg(0)) {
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
	at := w.bufferOffsets(mi.Reg(2), align)
	index := w.B.Constant(regbank.VGPR(mir.S32), 0)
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
		load := w.B.Build(vectorBufferLoads[mi.Op], []mir.Dst{dst}, mir.Use(descriptor), mir.Use(index),
			mir.Use(at.vector),
			mir.Use(at.scalar), mir.Imm(at.immediate+int64(16*i)), mir.Imm(0), mir.Imm(0))
		load.Mem, parts[i] = []*mir.MemOperand{m}, load.Reg(0)
		// The offsets that llc prints lag by one load. Nothing relies on them, as the address is unknown.
		if i > 0 {
			m = m.Part(at.known+int64(16*i), m.Type)
		}
	}
	dst, last := result(mi), mi.Prev()
	w.B.SetAfter(mi)
	mi.Erase()
	if !w.Scalar(descriptor) {
		w.Waterfall(w.F.Def(parts[0]), last, []mir.Reg{descriptor})
	}
	if loads > 1 {
		w.B.Merge(dst, parts...)
	}
}

// offsets are the three parts of a buffer address; known is their sum if that is a constant.
type offsets struct {
	vector, scalar   mir.Reg
	immediate, known int64
}

func (w *Rewriter) bufferOffsets(sum mir.Reg, align int64) offsets {
	vector, scalar := regbank.VGPR(mir.S32), regbank.SGPR(mir.S32)
	if total, ok := w.F.DirectConstant(sum); ok {
		if rest, immediate, ok := regbank.SplitBufferOffset(w.M, uint32(total), uint32(align)); ok {
			return offsets{w.B.Constant(vector, 0), w.B.Constant(scalar, rest), immediate, rest + immediate}
		}
	}
	base, constant := regbank.BaseAndOffset(w.F, sum)
	if rest, immediate, ok := regbank.SplitBufferOffset(w.M, uint32(constant), uint32(align)); ok &&
		int32(constant) > 0 && base != 0 {
		if !w.Scalar(base) {
			return offsets{vector: base, scalar: w.B.Constant(scalar, rest), immediate: immediate}
		} else if rest == 0 {
			return offsets{vector: w.B.Constant(vector, 0), scalar: base, immediate: immediate}
		}
	}
	if add := w.F.SourceBy(op.G_ADD, sum); add != nil && int32(constant) >= 0 {
		if x, y := w.F.Source(add.Reg(1)), w.F.Source(add.Reg(2)); w.Scalar(y) && !w.Scalar(x) {
			return offsets{vector: x, scalar: y}
		} else if w.Scalar(x) && !w.Scalar(y) {
			return offsets{vector: y, scalar: x}
		}
	}
	if w.Scalar(sum) {
		sum = w.B.Copy(vector, sum)
	}
	return offsets{vector: sum, scalar: w.B.Constant(scalar, 0)}
}
