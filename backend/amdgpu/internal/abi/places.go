package abi

import (
	"cmp"
	"slices"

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
	// spare lists the scalar registers below the next free one that no input takes.
	spare []int
	// maskWords is the size of a lane mask if booleans travel as such, and otherwise zero.
	maskWords int
}

func (l *lowering) argumentPlaces(cc ir.CallConv, callee ir.Attrs) *places {
	switch {
	case fn.IsChain(cc):
		return &places{sgprEnd: isa.NumSGPRs - 1, vgpr: fn.FirstChainVGPR, vgprEnd: isa.NumVGPRs - 1}
	case fn.IsShader(cc):
		return &places{sgprEnd: 44, vgprEnd: 136}
	case cc == ir.CallAMDGPUGfx:
		return &places{sgpr: 4, sgprEnd: 30, vgprEnd: 32}
	}
	// The inputs that every call passes on come first, and the work-item ids last.
	p, fixed := &places{sgpr: 16, sgprEnd: 30, vgprEnd: 31, maskWords: l.maskWords()}, fn.CallableInputs()
	for n := range p.sgpr {
		taken := func(input fn.Input) bool {
			return isa.Overlap(fixed[input].Reg, isa.SGPR(n, 1)) && !callee.Has(absent[input])
		}
		if !slices.ContainsFunc(passedOn[:], taken) && (n >= 4 || l.st.Has(subtarget.FlatScratchEnabled)) {
			p.spare = append(p.spare, n)
		}
	}
	return p
}

func (l *lowering) resultPlaces(cc ir.CallConv) *places {
	if isGraphics(cc) {
		return &places{sgprEnd: 44, vgprEnd: 136}
	}
	return &places{sgpr: 4, sgprEnd: 30, vgprEnd: 32, maskWords: l.maskWords()}
}

func (l *lowering) maskWords() int {
	if l.info.Switches.I1InSGPR {
		return l.st.WaveSize() / 32
	}
	return 0
}

// assign places the parts of each value; scalar tells which belong in scalar registers.
func (p *places) assign(values []*value, scalar func(*value) bool) {
	for _, v := range values {
		v.places, v.offsets = make([]mir.Reg, v.count), make([]int, v.count)
		if byValue, ok := v.attrs.Get("byval"); ok {
			p.stack += -p.stack & (byValueAlign(v) - 1)
			v.offsets[0], p.stack = p.stack, p.stack+(int(byValue.Int)+3)&^3
			continue
		}
		for i := range v.count {
			switch mask := p.sgpr + p.sgpr%max(p.maskWords, 1); {
			case v.part == mir.S1 && p.maskWords > 0 && mask+p.maskWords <= p.sgprEnd:
				v.places[i], p.sgpr = isa.SGPR(mask, p.maskWords), mask+p.maskWords
				v.isMask = true
			case scalar(v) && len(p.spare) > 0:
				v.places[i], p.spare = isa.SGPR(p.spare[0], 1), p.spare[1:]
			case scalar(v) && p.sgpr < p.sgprEnd:
				v.places[i], p.sgpr = isa.SGPR(p.sgpr, 1), p.sgpr+1
			case p.vgpr < p.vgprEnd:
				v.places[i], p.vgpr = isa.VGPR(p.vgpr, 1), p.vgpr+1
			default:
				v.offsets[i], p.stack = p.stack, p.stack+4
			}
		}
	}
}

func inReg(v *value) bool { return v.attrs.Has("inreg") }

func byValueAlign(v *value) int { return max(int(v.attrs.Int("align")), 4) }

// parameter describes the pieces of an argument. The size of one that is passed by value goes into its attribute.
func (l *lowering) parameter(t *ir.Type, regs []mir.Reg, attrs ir.Attrs) []*value {
	if byValue, ok := attrs.Get("byval"); ok {
		layout := l.f.Module.Layout
		byValue.Int = uint64(layout.AllocSize(byValue.Type))
		if attrs = attrs.With(byValue); !attrs.Has("align") {
			attrs = attrs.With(ir.Attr{Name: "align", Int: uint64(layout.Align(byValue.Type))})
		}
	}
	return l.values(t, regs, attrs)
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
func receive(b *mir.Builder, values []*value, arrives func(mir.Reg)) {
	for _, v := range values {
		if byValue, ok := v.attrs.Get("byval"); ok {
			_, address := incomingSlot(b, int(byValue.Int), v.offsets[0], false)
			b.Copy(mir.Into(v.reg), address)
			continue
		}
		if v.isMask {
			arrives(v.places[0])
			b.Copy(mir.Into(v.reg), v.places[0])
			continue
		}
		parts := newParts(b.F, v, v.arriving())
		for i, r := range parts {
			if v.places[i] == 0 {
				t := stored(b.F, v)
				index, address := incomingSlot(b, t.Bytes(), v.offsets[i], true)
				b.Load(op.G_LOAD, mir.Into(r), address, &mir.MemOperand{
					Place: mir.Place{Area: mir.AreaFrame, Index: index, AddrSpace: addrspace.Private},
					Flags: mir.MemLoad | mir.MemInvariant, Type: t, BaseAlign: b.F.Frame.Object(index).Align,
				})
			} else {
				arrives(v.places[i])
				if b.F.Bits(r) < 32 {
					b.Op(op.G_TRUNC, mir.Into(r), b.Copy(mir.S32, v.places[i]))
				} else {
					b.Copy(mir.Into(r), v.places[i])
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
func send(b *mir.Builder, values []*value, slot slotFinder) (operands []mir.Operand) {
	all := make([][]mir.Reg, len(values))
	for n, v := range values {
		all[n] = split(b, v)
		for i, r := range all[n] {
			if v.places[i] == 0 {
				sendOnStack(b, v, r, v.offsets[i], slot)
			}
		}
	}
	for n, v := range values {
		for i, place := range v.places {
			if r := all[n][i]; place != 0 {
				if !v.isMask {
					r = word(b, v, r, !isa.IsVector(place))
				}
				b.Copy(mir.Into(place), r)
				operands = append(operands, mir.Use(place).With(mir.Implicit))
			}
		}
	}
	return slices.Clip(operands)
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
