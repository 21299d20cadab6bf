package abi

import (
	"cmp"
	"math/bits"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// places hands out registers and stack space in order.
type places struct {
	// The next free register of each file, and the end of those that the convention uses.
	sgpr, sgprEnd, vgpr, vgprEnd int
	stack                        int
	// spare has a bit for each of the scalar registers below the next free one that no input takes.
	spare uint32
	// maskWords is the size of a lane mask if booleans travel as such, and otherwise zero.
	maskWords int
}

func (l *lowering) argumentPlaces(cc ir.CallConv, callee ir.Attrs) places {
	switch {
	case fn.IsChain(cc):
		return places{sgprEnd: isa.NumSGPRs - 1, vgpr: fn.FirstChainVGPR, vgprEnd: isa.NumVGPRs - 1}
	case fn.IsShader(cc):
		return places{sgprEnd: 44, vgprEnd: 136}
	case cc == ir.CallAMDGPUGfx:
		return places{sgpr: 4, sgprEnd: 30, vgprEnd: 32}
	}
	// The inputs that every call passes on come first, and the work-item ids last.
	p := places{sgpr: 16, sgprEnd: 30, vgprEnd: 31, maskWords: l.maskWords()}
	p.spare = 1<<p.sgpr - 1
	if !l.st.Has(subtarget.FlatScratchEnabled) {
		p.take(callableInputs[fn.PrivateSegmentBuffer].Reg)
	}
	for _, input := range passedOn {
		if !callee.Has(absent[input]) {
			p.take(callableInputs[input].Reg)
		}
	}
	return p
}

var callableInputs = fn.CallableInputs()

// take marks scalar registers as no longer spare.
func (p *places) take(r mir.Reg) {
	_, first := isa.Locate(r)
	p.spare &^= (1<<(isa.Bits(r)/32) - 1) << first
}

func (l *lowering) resultPlaces(cc ir.CallConv) places {
	if isGraphics(cc) {
		return places{sgprEnd: 44, vgprEnd: 136}
	}
	return places{sgpr: 4, sgprEnd: 30, vgprEnd: 32, maskWords: l.maskWords()}
}

func (l *lowering) maskWords() int {
	if l.info.Switches.I1InSGPR {
		return l.st.WaveSize() / 32
	}
	return 0
}

// assign places the parts of each value; scalar tells which belong in scalar registers.
func (p *places) assign(f *mir.Function, values []value, scalar func(*value) bool) {
	parts := 0
	for n := range values {
		parts += values[n].count
	}
	room := mir.Scratch[place](f, parts)
	for n := range values {
		v := &values[n]
		v.places, room = room[:v.count], room[v.count:]
		p.assignOne(v, scalar(v))
	}
}

func (p *places) assignOne(v *value, scalar bool) {
	if byValue, ok := v.attrs.Get("byval"); ok {
		p.stack += -p.stack & (byValueAlign(v) - 1)
		v.places[0].offset, p.stack = p.stack, p.stack+(int(byValue.Int)+3)&^3
		return
	}
	for i := range v.places {
		switch at, mask := &v.places[i], p.sgpr+p.sgpr&max(p.maskWords-1, 0); {
		case v.part == mir.S1 && p.maskWords > 0 && mask+p.maskWords <= p.sgprEnd:
			at.reg, p.sgpr = isa.SGPR(mask, p.maskWords), mask+p.maskWords
			v.isMask = true
		case scalar && p.spare != 0:
			at.reg = isa.SGPR(bits.TrailingZeros32(p.spare), 1)
			p.take(at.reg)
		case scalar && p.sgpr < p.sgprEnd:
			at.reg, p.sgpr = isa.SGPR(p.sgpr, 1), p.sgpr+1
		case p.vgpr < p.vgprEnd:
			at.reg, p.vgpr = isa.VGPR(p.vgpr, 1), p.vgpr+1
		default:
			at.offset, p.stack = p.stack, p.stack+4
		}
	}
}

func inReg(v *value) bool { return v.attrs.Has("inreg") }

func byValueAlign(v *value) int { return max(int(v.attrs.Int("align")), 4) }

// appendParameter describes an argument. The size of one that is passed by value goes into its attribute.
func (l *lowering) appendParameter(all []value, t *ir.Type, regs []mir.Reg, attrs ir.Attrs) []value {
	if byValue, ok := attrs.Get("byval"); ok {
		layout := l.f.Module.Layout
		byValue.Int = uint64(layout.AllocSize(byValue.Type))
		if attrs = attrs.With(byValue); !attrs.Has("align") {
			attrs = attrs.With(ir.Attr{Name: "align", Int: uint64(layout.Align(byValue.Type))})
		}
	}
	return l.appendValues(all, t, regs, attrs)
}

var private = mir.Pointer(addrspace.Private, 32)

// stackAlign is the alignment of the stack pointer.
const stackAlign = 16

// stored is the type that a part has on the stack.
func stored(f *mir.Function, v *value) mir.Type {
	if t := f.Type(v.reg); t.IsPointer() && v.count == 1 {
		return t
	}
	return v.part
}

// receive defines the values from their places; read gives the register that holds one, and makes it live.
func receive(b *mir.Builder, values []value, arrives func(mir.Reg)) {
	for n := range values {
		v := &values[n]
		if byValue, ok := v.attrs.Get("byval"); ok {
			_, address := incomingSlot(b, int(byValue.Int), v.places[0].offset, false)
			b.Copy(mir.Into(v.reg), address)
			continue
		}
		if v.isMask {
			arrives(v.places[0].reg)
			b.Copy(mir.Into(v.reg), v.places[0].reg)
			continue
		}
		parts := newParts(b.F, v, v.arriving())
		for i, r := range parts {
			if v.places[i].reg == 0 {
				t := stored(b.F, v)
				index, address := incomingSlot(b, t.Bytes(), v.places[i].offset, true)
				b.Load(op.G_LOAD, mir.Into(r), address, &mir.MemOperand{
					Place: mir.Place{Area: mir.AreaFrame, Index: index, AddrSpace: addrspace.Private},
					Flags: mir.MemLoad | mir.MemInvariant, Type: t, BaseAlign: b.F.Frame.Object(index).Align,
				})
			} else {
				arrives(v.places[i].reg)
				if b.F.Bits(r) < 32 {
					b.Op(op.G_TRUNC, mir.Into(r), b.Copy(mir.S32, v.places[i].reg))
				} else {
					b.Copy(mir.Into(r), v.places[i].reg)
				}
			}
		}
		join(b, v, parts)
	}
}

func incomingSlot(b *mir.Builder, size, offset int, immutable bool) (int, mir.Reg) {
	index := b.F.Frame.AddFixed(&mir.StackObject{
		Offset: int64(offset), Size: int64(size), Align: mir.CommonAlign(stackAlign, int64(offset)),
		Immutable: immutable,
	})
	return index, b.Value(op.G_FRAME_INDEX, private, mir.FrameIndex(index))
}

// send puts the values in their places, and gives the registers as implicit operands. The copies to registers come
// last, so that nothing comes between them and the call or return.
func send(b *mir.Builder, values []value, slot slotFinder) []mir.Operand {
	count := 0
	for n := range values {
		v := &values[n]
		for i, r := range split(b, v) {
			at := &v.places[i]
			at.sent = r
			if at.reg == 0 {
				sendOnStack(b, v, r, at.offset, slot)
			} else {
				count++
			}
		}
	}
	operands := mir.Scratch[mir.Operand](b.F, count)[:0]
	for n := range values {
		v := &values[n]
		for _, at := range v.places {
			if at.reg == 0 {
				continue
			}
			if !v.isMask {
				at.sent = word(b, v, at.sent, !isa.IsVector(at.reg))
			}
			b.Copy(mir.Into(at.reg), at.sent)
			operands = append(operands, mir.Use(at.reg).With(mir.Implicit))
		}
	}
	return operands
}

// word widens a part to fill its register. For a scalar one it reads the first lane, as the value may be in any bank.
func word(b *mir.Builder, v *value, r mir.Reg, scalar bool) mir.Reg {
	if b.F.Bits(r) < 32 {
		r = b.Op(v.extension(), mir.S32, r)
	}
	if !scalar {
		return r
	}
	if b.F.Type(r) != mir.S32 {
		r = b.Cast(mir.S32, r)
	}
	return b.Call(intrinsic.Readfirstlane, []mir.Dst{mir.S32}, mir.Use(r)).Reg(0)
}

func sendOnStack(b *mir.Builder, v *value, r mir.Reg, offset int, slot slotFinder) {
	byValue, copied := v.attrs.Get("byval")
	address, place := slot(offset, cmp.Or(int(byValue.Int), stored(b.F, v).Bytes()))
	m := &mir.MemOperand{
		Place: place,
		Flags: mir.MemStore, Type: stored(b.F, v), BaseAlign: mir.CommonAlign(stackAlign, int64(offset)),
	}
	if !copied {
		if v.arriving() != v.part {
			r = b.Op(v.extension(), mir.S32, r)
		}
		b.Store(r, address, m)
		return
	}
	align := int(v.attrs.Int("align"))
	m.Flags, m.Type = mir.MemStore|mir.MemDereferenceable, mir.Scalar(8*int(byValue.Int))
	if place.Area != mir.AreaFrame {
		m.BaseAlign = align
	}
	source := &mir.MemOperand{
		Place: mir.Place{Value: v.source, AddrSpace: addrspace.Private},
		Flags: mir.MemLoad | mir.MemDereferenceable,
		Type:  m.Type,
	}
	_, source.BaseAlign = b.F.Module.Layout.Extent(v.source)
	source.BaseAlign = max(source.BaseAlign, align)
	b.Instr(op.G_MEMCPY, mir.Use(address), mir.Use(r), mir.Use(b.Constant(mir.S32, int64(byValue.Int))),
		mir.Imm(0)).Mem = []*mir.MemOperand{m, source}
}
