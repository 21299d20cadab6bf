package legalize

import (
	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// maxInlineBytes bounds the code that one copy expands to.
const maxInlineBytes = 1 << 16

// chunk is one access of an expanded copy or fill.
type chunk struct {
	offset int
	t      mir.Type
}

// chunks covers size bytes with accesses of falling width. With overlap, the last may reach back instead.
func (h *Helper) chunks(size, addrSpace, align int, fixedAlign, overlap bool) []chunk {
	t := mir.S64
	if allowed, _ := h.Target.Misaligned(t.Bits(), addrSpace, align); fixedAlign && align < t.Bytes() && !allowed {
		t = mir.S8
	}
	var chunks []chunk
	for offset := 0; offset < size; offset += t.Bytes() {
		for t.Bytes() > size-offset {
			_, fast := h.Target.Misaligned(t.Bits()/2, addrSpace, Pick(fixedAlign, align, 1))
			if offset > 0 && overlap && t.Bytes()/2 < size-offset && fast {
				offset = size - t.Bytes()
			} else {
				t = mir.Scalar(t.Bits() / 2)
			}
		}
		chunks = append(chunks, chunk{offset, t})
	}
	return chunks
}

// LowerBlockAccess expands a G_MEMCPY, G_MEMCPY_INLINE, G_MEMMOVE or G_MEMSET of a constant length.
func (h *Helper) LowerBlockAccess(mi *mir.Instr) Result {
	length, constant := h.F.ConstantThrough(mi.Reg(2), 0)
	if !constant || len(mi.Mem) < Pick(mi.Op == op.G_MEMSET, 1, 2) {
		return Failed
	}
	size := mir.IntOf(&length).Limited(maxInlineBytes + 1)
	if size > maxInlineBytes {
		mir.Refuse(mi)
	}
	h = h.Plain()
	to, from := mi.Mem[0], mi.Mem[len(mi.Mem)-1]
	var slot *mir.StackObject
	if def := h.F.SourceBy(op.G_FRAME_INDEX, mi.Reg(0)); def != nil && def.Imm(1) >= 0 {
		slot = h.F.Frame.Object(int(def.Imm(1)))
	}
	overlap := !from.Is(mir.MemVolatile) && mi.Op != op.G_MEMMOVE
	chunks := h.chunks(size, to.AddrSpace, min(to.BaseAlign, from.BaseAlign), slot == nil, overlap)
	if len(chunks) == 0 {
		return Replaced
	}
	if align := min(chunks[0].t.Bytes(), max(h.F.Module.Layout.StackAlign, 1)); slot != nil && slot.Align < align {
		slot.Align, h.F.Frame.MaxAlignment = align, max(h.F.Frame.MaxAlignment, align)
	}
	var offset mir.Reg
	address := func(i int, c chunk) mir.Reg {
		if c.offset == 0 {
			return mi.Reg(i)
		}
		// The store of a copy shares its offset with the load just before.
		t := mir.Scalar(mi.Type(i).Bits())
		if i == 1 || mi.Op == op.G_MEMMOVE || mi.Op == op.G_MEMSET || h.F.Type(offset) != t {
			offset = h.Constant(t, int64(c.offset))
		}
		return h.With(h.WithinObject(mi.Type(i))).Op(op.G_PTR_ADD, mi.Type(i), mi.Reg(i), offset)
	}
	store := func(c chunk, value mir.Reg) { h.Store(value, address(0, c), to.Part(int64(c.offset), c.t)) }
	if mi.Op == op.G_MEMSET {
		widest := h.repeatByte(mi.Reg(1), chunks[0].t)
		for _, c := range chunks {
			switch c.t {
			case chunks[0].t:
				store(c, widest)
			case mir.S32: // taking half of a pair costs nothing
				store(c, h.Op(op.G_TRUNC, c.t, widest))
			default:
				store(c, h.repeatByte(mi.Reg(1), c.t))
			}
		}
		return Replaced
	}
	values := make([]mir.Reg, len(chunks))
	for i, c := range chunks {
		values[i] = h.Load(op.G_LOAD, c.t, address(1, c), from.Part(int64(c.offset), c.t))
		if mi.Op != op.G_MEMMOVE {
			store(c, values[i])
		}
	}
	for i, c := range chunks {
		if mi.Op == op.G_MEMMOVE {
			store(c, values[i])
		}
	}
	return Replaced
}

func (h *Helper) repeatByte(value mir.Reg, t mir.Type) mir.Reg {
	if c, ok := h.F.ConstantOf(value); ok {
		return h.Int(t, apint.New(8, c).Repeat(t.Bits()))
	}
	extended := h.Resize(op.G_ZEXT, t, value)
	if t == mir.S8 {
		return value
	}
	return h.Op(op.G_MUL, t, extended, h.Int(t, apint.New(8, 1).Repeat(t.Bits())))
}
