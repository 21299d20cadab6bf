package emulate

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/interp"
)

// drawArgument gives an argument a value for each lane that keeps its promises, and puts into memory what goes there.
func (l *launch) drawArgument(in *interp.Inputs, p *parameter, r interp.Reg, memory *interp.Memory) {
	switch {
	case p.referenced > 0 && l.isKernel():
		r.Fill(interp.Word(p.leaves[0].Size(), kernelArguments+p.address))
		return
	case p.referenced > 0:
		l.drawByValue(in, p, r, memory)
		return
	}
	for i := range r {
		r[i] = r[0]
		if i == 0 || !p.uniform {
			r[i] = l.drawValue(in, p)
		}
	}
	if l.isKernel() {
		p.preset(r[0], memory)
	}
}

// preset puts an argument of a kernel in its place.
func (p *parameter) preset(v interp.Value, memory *interp.Memory) {
	for _, piece := range p.pieces {
		at := interp.Address{Space: addrspace.Global, At: kernelArguments + piece.address}
		memory.Preset(at, piece.of(v).Extend((piece.width+7)&^7, false))
	}
}

// drawByValue gives each lane the same bytes in an object of the IR's and on the compiled function's stack.
func (l *launch) drawByValue(in *interp.Inputs, p *parameter, r interp.Reg, memory *interp.Memory) {
	object := l.allocate(p.referenced)
	r.Fill(interp.Word(p.leaves[0].Size(), object))
	for _, lane := range l.grid.waves[0].lanes {
		for offset := 0; offset < p.referenced; offset += 4 {
			v := in.Draw(interp.Scalar(32))
			for _, at := range [...]uint64{object, stackPointer + p.address} {
				memory.Preset(interp.Address{Space: addrspace.Private, Owner: uint32(lane), At: at}.Plus(offset), v)
			}
		}
	}
}

func (l *launch) drawValue(in *interp.Inputs, p *parameter) interp.Value {
	parts := make([]interp.Value, len(p.leaves))
	for k, leaf := range p.leaves {
		switch {
		case l.survey.buffers && leaf == interp.Type{Kind: interp.Integer, Count: 4, Bits: 32} && in.IntN(8) != 0:
			parts[k] = l.Pointer(in, interp.Type{Kind: interp.Pointer, Count: 1, Bits: 128})
		case l.grid.large && leaf.Kind == interp.Integer && leaf.Count == 1 && leaf.Bits >= 32:
			// It may well be a bound on the work-items' IDs.
			parts[k] = interp.Word(leaf.Bits, uint64(l.grid.items()-in.IntN(4)))
		default:
			parts[k] = in.Draw(leaf)
		}
	}
	v := interp.Concat(parts...)
	if a, ok := p.attrs.Get("range"); ok && v.Width() <= 64 && p.leaves[0].Count == 1 {
		size := interp.Word(v.Width(), a.Hi.Bits-a.Lo.Bits).Uint()
		v = interp.Word(v.Width(), a.Lo.Bits+v.Uint()%max(size, 1))
	}
	if align := p.attrs.Int("align"); align > 1 && v.Width() <= 64 {
		v = interp.Word(v.Width(), v.Uint()&^(align-1))
	}
	if p.attrs.Has("nofpclass") {
		v = finite(v, p.leaves[0])
	}
	return v
}

// finite replaces the elements that are not normal numbers, which nofpclass may rule out.
func finite(v interp.Value, t interp.Type) interp.Value {
	l := interp.LayoutOf(t.Format())
	for i := range t.Count {
		if exponent := v.Slice(i*t.Bits, t.Bits).Uint() & l.Inf; exponent == 0 || exponent == l.Inf {
			v = v.Insert(i*t.Bits, interp.Word(t.Bits, t.Format().Encode(1)))
		}
	}
	return v
}

// of gives a piece of a value as it stands in its register.
func (p *piece) of(v interp.Value) interp.Value {
	v = v.Slice(p.offset, p.width)
	if p.extension != "" && !p.mask {
		return v.Extend(32, p.extension == "signext")
	}
	return v
}

// pass puts an argument in its registers, or on the stack. A kernel's are in memory already.
func (m *machine) pass(p *parameter, r interp.Reg) {
	if m.isKernel() {
		return
	}
	part := m.liberties.NewReg()
	for _, piece := range p.pieces {
		for i := range m.w.Lanes {
			part[i] = piece.of(r[i])
		}
		switch {
		case piece.mask:
			set, _ := m.w.Ballot(part)
			m.preset(piece.at, interp.Word(m.waveSize, set|m.seed&^m.w.Exec))
		case piece.at.kind == register:
			m.presetLanes(piece.at, part)
		default:
			for i, lane := range m.w.Lanes {
				m.w.Memory.Preset(m.Resolve(addrspace.Private, stackPointer+piece.address, lane, 4), part[i].Resize(32))
			}
		}
	}
}
