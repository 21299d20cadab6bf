package emulate

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
)

// piece is the part of an argument or a result that travels in one place.
type piece struct {
	// It is width bits from offset of the value.
	offset, width int
	// extension is "zeroext", "signext" or empty for junk.
	extension string
	// It is in a register, as a lane mask if mask is set, or else at an address.
	at      operand
	mask    bool
	address uint64
	// isFloat is false for the halves of a double.
	isFloat bool
}

// parameter is how an argument is drawn and passed.
type parameter struct {
	name    string
	leaves  []interp.Type
	uniform bool
	// A promise such as range or align limits the values.
	attrs  ir.Attrs
	pieces []piece
}

// convention says where a function's arguments and results are.
type convention struct {
	params  []parameter
	results []piece
}

func (l *launch) isShader() bool {
	return l.fn.CallConv >= ir.CallAMDGPUVS && l.fn.CallConv <= ir.CallAMDGPUES && !l.isKernel()
}

func (l *launch) isCallable() bool { return !l.isShader() && !l.isKernel() }

// split cuts a value into pieces of at most a register. 16-bit elements go in pairs, and narrower ones alone.
func (l *launch) split(t *ir.Type, attrs ir.Attrs) (pieces []piece) {
	leaves, _ := interp.Leaves(l.fn.Module.Layout, t)
	offset, extension := 0, ""
	for _, name := range [...]string{"zeroext", "signext"} {
		if attrs.Has(name) {
			extension = name
		}
	}
	for _, leaf := range leaves {
		isFloat, unit := leaf.Kind == interp.Float && leaf.Bits <= 32 || leaf.Kind == interp.BFloat, leaf.Bits
		switch {
		case leaf.Bits == 16 && l.st.Has(subtarget.Insts16Bit):
			unit = leaf.Size()
		case leaf.Bits == 16 && isFloat:
			interp.Halt(interp.Unsupported, "the convention for %s without 16-bit instructions", t)
		}
		for start := 0; start < leaf.Size(); start += unit {
			for at := 0; at < unit; at += 32 {
				p := piece{offset: offset + start + at, width: min(32, unit-at), isFloat: isFloat}
				if leaf.Count == 1 && leaf.Bits < 32 {
					p.extension = extension
				}
				p.mask = leaf.Size() == 1 && l.info.Switches.I1InSGPR && l.isCallable() &&
					l.fn.CallConv != ir.CallAMDGPUGfx
				pieces = append(pieces, p)
			}
		}
		offset += leaf.Size()
	}
	return pieces
}

// pool hands out the registers of a convention in order.
type pool struct {
	scalars []int
	// masksFrom is the first scalar register that may hold a lane mask.
	masksFrom   int
	vector, end int
	stack       uint64
}

func span(from, to int) (numbers []int) {
	for n := from; n < to; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

// take places a piece in a scalar register if it is to and one is left, else in a vector register or on the stack.
func (p *pool) take(l *launch, piece *piece, scalar bool) {
	n := l.waveSize / 32
	first := slices.IndexFunc(p.scalars, func(s int) bool {
		return s >= p.masksFrom && s%n == 0 && slices.Contains(p.scalars, s+n-1)
	})
	switch {
	case piece.mask && first >= 0:
		// A register that alignment skips stays unused.
		piece.at = physical(isa.SGPR(p.scalars[first], n))
		p.scalars = slices.DeleteFunc(p.scalars, func(s int) bool { return s >= p.masksFrom && s < piece.at.slot+n })
	case piece.mask:
		interp.Halt(interp.Unsupported, "more lane masks than registers")
	case scalar && len(p.scalars) > 0:
		piece.at, p.scalars = physical(isa.SGPR(p.scalars[0], 1)), p.scalars[1:]
	case p.vector < p.end:
		piece.at = physical(isa.VGPR(p.vector, 1))
		p.vector++
	default:
		piece.address = stackPointer + p.stack
		p.stack += 4
	}
}

// convention places the arguments and results. pixelInputs is the output's SPI_PS_INPUT_ADDR, or zero if unknown.
func (l *launch) convention(pixelInputs int) *convention {
	fn, c := l.fn, &convention{}
	for _, p := range fn.Params {
		if p.Attrs.Has("byval") || p.Attrs.Has("byref") || l.isKernel() && p.Attrs.Has("inreg") {
			interp.Halt(interp.Unsupported, "an argument that is passed by reference or preloaded")
		}
		leaves, _ := interp.Leaves(fn.Module.Layout, p.Ty)
		c.params = append(c.params,
			parameter{name: p.String(), leaves: leaves, uniform: l.isKernel() || p.Attrs.Has("inreg"), attrs: p.Attrs})
	}
	arguments, results := pool{scalars: append(l.spareScalars(), span(16, 30)...), masksFrom: 16, end: 31},
		pool{scalars: span(4, 30), end: 32}
	switch {
	case l.isKernel():
		l.placeKernelArguments(c)
		return c
	case l.isShader():
		arguments, results = pool{scalars: span(0, 44), end: 136}, pool{scalars: span(0, 44), end: 136}
		if l.st.OS == subtarget.Mesa {
			arguments.scalars = arguments.scalars[2:] // a pointer to Mesa's own buffer comes first
		}
		if l.st.Has(subtarget.FlatScratchEnabled) && !l.st.Has(subtarget.ArchitectedFlatScratch) &&
			l.st.OS != subtarget.PAL {
			arguments.scalars = arguments.scalars[2:] // and so does the base of the stack
		}
	case fn.CallConv == ir.CallAMDGPUGfx:
		arguments, results.end = pool{scalars: span(4, 30), end: 32}, 136
	case fn.CallConv != ir.CallC && fn.CallConv != ir.CallFast && fn.CallConv != ir.CallCold:
		interp.Halt(interp.Unsupported, "the calling convention %d", fn.CallConv)
	}
	skipped := l.skippedInputs(&arguments, pixelInputs)
	for i, p := range fn.Params {
		if !skipped[p] {
			c.params[i].pieces = l.split(p.Ty, p.Attrs)
		}
		for k := range c.params[i].pieces {
			arguments.take(l, &c.params[i].pieces[k], c.params[i].uniform)
		}
	}
	if fn.Sig.Elem.Kind != ir.VoidKind {
		c.results = l.split(fn.Sig.Elem, fn.ResultAttrs)
	}
	for i := range c.results {
		r := &c.results[i]
		results.take(l, r, l.isShader() && !r.isFloat)
		if r.at.kind == absent {
			interp.Halt(interp.Unsupported, "a result that is returned through memory")
		}
	}
	return c
}

// spareScalars lists the registers below s16 whose inputs a callable function does without.
func (l *launch) spareScalars() (spare []int) {
	if l.st.Has(subtarget.FlatScratchEnabled) {
		spare = span(0, 4)
	}
	for i, input := range [...]string{
		"dispatch-ptr", "dispatch-ptr", "queue-ptr", "queue-ptr", "implicitarg-ptr", "implicitarg-ptr", "dispatch-id",
		"dispatch-id",
		"workgroup-id-x", "workgroup-id-y", "workgroup-id-z", "lds-kernel-id",
	} {
		if l.fn.Attrs.Has("amdgpu-no-" + input) {
			spare = append(spare, 4+i)
		}
	}
	return spare
}

// skippedInputs gives the inputs of a pixel shader that the hardware leaves out, as nothing reads them.
// The hardware needs one of the interpolation inputs, and is given the first if no other is on.
func (l *launch) skippedInputs(arguments *pool, declared int) map[*ir.Param]bool {
	if l.fn.CallConv != ir.CallAMDGPUPS {
		return nil
	}
	used := usedValues(l.fn)
	skipped := map[*ir.Param]bool{}
	enabled := l.info.PSInputAddr
	n := 0
	for _, p := range l.fn.Params {
		if p.Attrs.Has("inreg") || n > 15 {
			continue
		}
		enabled |= int(bit(used[p] && (declared == 0 || declared>>n&1 != 0))) << n
		skipped[p] = enabled>>n&1 == 0
		n++
	}
	if enabled&0x7f == 0 || enabled&0xf == 0 && enabled>>11&1 != 0 {
		arguments.vector = 2
	}
	return skipped
}

// usedValues gives the values on which an effect or a result depends.
func usedValues(fn *ir.Function) map[ir.Value]bool {
	used := map[ir.Value]bool{}
	var use func(ir.Value)
	use = func(v ir.Value) {
		in, ok := v.(*ir.Instr)
		if seen := used[v]; !seen {
			used[v] = true
			if ok {
				for _, arg := range in.Args {
					use(arg)
				}
			}
		}
	}
	for _, b := range fn.Blocks {
		for _, in := range b.Instrs {
			if in.Ty.Kind == ir.VoidKind || in.Flags.Has(ir.Volatile) || in.Op == ir.OpAtomicRMW ||
				in.Op == ir.OpCmpXchg || in.Op == ir.OpCall {
				use(in)
			}
		}
	}
	return used
}

func (l *launch) placeKernelArguments(c *convention) {
	layout := l.fn.Module.Layout
	start := 0
	size := 0
	if l.st.OS == subtarget.UnknownOS {
		start = 36 // the sizes of the grid come first
	}
	for i, p := range l.fn.Params {
		size = (size + layout.Align(p.Ty) - 1) &^ (layout.Align(p.Ty) - 1)
		leaves, offsets := interp.Leaves(layout, p.Ty)
		at := 0
		for k, leaf := range leaves {
			c.params[i].pieces = append(c.params[i].pieces,
				piece{offset: at, width: leaf.Size(), address: kernelArguments + uint64(start+size+offsets[k])})
			at += leaf.Size()
		}
		size += layout.AllocSize(p.Ty)
	}
	align := 4 << bit(l.st.OS == subtarget.HSA)
	l.kernargEnd = uint64(start + (size+align-1)&^(align-1))
}

// draw gives an argument, which is poison where it breaks a promise.
func (p *parameter) draw(in *interp.Inputs) *interp.Reg {
	r := new(interp.Reg)
	for i := range r {
		r[i] = r[0]
		if i > 0 && p.uniform {
			continue
		}
		parts := make([]interp.Value, len(p.leaves))
		for k, leaf := range p.leaves {
			parts[k] = in.Draw(leaf)
		}
		r[i] = interp.Concat(parts...)
		if a, ok := p.attrs.Get("range"); ok && r[i].Width() <= 64 && p.leaves[0].Count == 1 {
			size := interp.Word(r[i].Width(), a.Hi.Bits-a.Lo.Bits).Uint()
			r[i] = interp.Word(r[i].Width(), a.Lo.Bits+r[i].Uint()%max(size, 1))
		}
		if align := p.attrs.Int("align"); align > 1 && r[i].Width() <= 64 {
			r[i] = interp.Word(r[i].Width(), r[i].Uint()&^(align-1))
		}
		if p.attrs.Has("nofpclass") {
			r[i] = finite(r[i], p.leaves[0])
		}
	}
	return r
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

// pass puts an argument in its places.
func (m *machine) pass(p *parameter, r *interp.Reg) {
	for _, piece := range p.pieces {
		var part interp.Reg
		for i := range part {
			part[i] = piece.of(r[i])
		}
		switch {
		case piece.mask:
			set, _ := m.w.Ballot(&part)
			m.preset(piece.at, interp.Word(m.waveSize, set|m.seed&^m.w.Exec))
		case piece.at.kind == register:
			m.presetLanes(piece.at, &part)
		case m.isKernel():
			m.w.Memory.Preset(m.Resolve(addrspace.Constant, piece.address, 0),
				part[0].Extend((piece.width+7)&^7, false))
		default:
			for i, lane := range m.w.Lanes {
				m.w.Memory.Preset(m.Resolve(addrspace.Private, piece.address, lane), part[i].Resize(32))
			}
		}
	}
}
