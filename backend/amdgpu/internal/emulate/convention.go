package emulate

import (
	"cmp"
	"slices"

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
	// It is in a register, as a lane mask if mask is set, or else at an offset in the stack or the kernel's arguments.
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
	// One that is passed by reference has no pieces. It points to so many bytes at an offset, as a piece has.
	referenced int
	address    uint64
}

// signature is what decides a convention.
type signature struct {
	conv               ir.CallConv
	params             []*ir.Param
	result             *ir.Type
	attrs, resultAttrs ir.Attrs
}

// convention says where a function's arguments and results are.
type convention struct {
	signature
	params       []parameter
	results      []piece
	resultLeaves []interp.Type
	// call is the instruction that it was worked out from, for a function that is defined elsewhere.
	call *ir.Instr
}

const fatPointerBits = 160

// split cuts a value into pieces of at most a register. 16-bit elements go in pairs, and narrower ones alone.
func (l *launch) split(t *ir.Type, attrs ir.Attrs, conv ir.CallConv) (pieces []piece) {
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
				p.mask = leaf.Size() == 1 && l.info.Switches.I1InSGPR && isPlainCall(conv)
				pieces = append(pieces, p)
			}
		}
		if leaf.Kind == interp.Pointer && leaf.Bits == fatPointerBits {
			// Its offset is its lowest word, but travels behind its resource.
			own := pieces[len(pieces)-leaf.Size()/32:]
			slices.SortStableFunc(own, func(a, b piece) int {
				return int(bit((a.offset-offset)%leaf.Bits == 0)) - int(bit((b.offset-offset)%leaf.Bits == 0))
			})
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
		piece.address = p.stack
		p.stack += 4
	}
}

func isPlainCall(conv ir.CallConv) bool {
	return conv == ir.CallC || conv == ir.CallFast || conv == ir.CallCold
}

func (l *launch) newConvention(s signature) *convention {
	c := &convention{signature: s}
	for _, p := range s.params {
		leaves, _ := interp.Leaves(l.fn.Module.Layout, p.Ty)
		if len(leaves) == 0 {
			interp.Halt(interp.Unsupported, "the type %s", p.Ty)
		}
		c.params = append(c.params,
			parameter{name: p.String(), leaves: leaves, uniform: p.Attrs.Has("inreg"), attrs: p.Attrs})
	}
	return c
}

// convention places the function's own arguments and results. pixelInputs is the output's SPI_PS_INPUT_ADDR, or zero
// if that is not known.
func (l *launch) convention(pixelInputs int) *convention {
	fn := l.fn
	s := signature{
		conv: fn.CallConv, params: fn.Params, result: fn.Sig.Elem, attrs: fn.Attrs, resultAttrs: fn.ResultAttrs,
	}
	if l.isCallable() {
		return l.callable(s)
	}
	c := l.newConvention(s)
	if l.isKernel() {
		l.placeKernelArguments(c)
		return c
	}
	arguments, results := pool{scalars: span(0, 44), end: 136}, pool{scalars: span(0, 44), end: 136}
	if l.st.OS == subtarget.Mesa {
		arguments.scalars = arguments.scalars[2:] // a pointer to Mesa's own buffer comes first
	}
	if l.st.Has(subtarget.FlatScratchEnabled) && !l.st.Has(subtarget.ArchitectedFlatScratch) &&
		l.st.OS != subtarget.PAL {
		arguments.scalars = arguments.scalars[2:] // and so does the base of the stack
	}
	skipped := l.skippedInputs(&arguments, pixelInputs)
	l.place(c, &arguments, &results, skipped)
	return c
}

// callable places the arguments and results of a function that is called.
func (l *launch) callable(s signature) *convention {
	arguments := pool{scalars: append(l.spareScalars(s.attrs), span(16, 30)...), masksFrom: 16, end: 31}
	results := pool{scalars: span(4, 30), end: 32}
	if s.conv == ir.CallAMDGPUGfx {
		arguments, results.end = pool{scalars: span(4, 30), end: 32}, 136
	} else if !isPlainCall(s.conv) {
		interp.Halt(interp.Unsupported, "the calling convention %d", s.conv)
	}
	c := l.newConvention(s)
	l.place(c, &arguments, &results, nil)
	return c
}

func (l *launch) place(c *convention, arguments, results *pool, skipped map[*ir.Param]bool) {
	layout := l.fn.Module.Layout
	for i, formal := range c.signature.params {
		p := &c.params[i]
		if a, byValue := formal.Attrs.Get("byval"); byValue {
			align := max(formal.Attrs.Int("align"), 4)
			if !formal.Attrs.Has("align") {
				align = max(uint64(layout.Align(a.Type)), 4)
			}
			p.referenced, p.address = max(layout.AllocSize(a.Type), 4), (arguments.stack+align-1)&^(align-1)
			arguments.stack = p.address + uint64(p.referenced+3)&^3
			continue
		}
		if !skipped[formal] {
			p.pieces = l.split(formal.Ty, formal.Attrs, c.conv)
		}
		for k := range p.pieces {
			arguments.take(l, &p.pieces[k], p.uniform)
		}
	}
	if c.result.Kind != ir.VoidKind {
		c.results = l.split(c.result, c.resultAttrs, c.conv)
		c.resultLeaves, _ = interp.Leaves(layout, c.result)
	}
	for i := range c.results {
		r := &c.results[i]
		results.take(l, r, !isPlainCall(c.conv) && c.conv != ir.CallAMDGPUGfx && !r.isFloat)
		if r.at.kind == absent {
			interp.Halt(interp.Unsupported, "a result that is returned through memory")
		}
	}
}

// spareScalars lists the registers below s16 whose inputs a callable function does without.
func (l *launch) spareScalars(attrs ir.Attrs) (spare []int) {
	if l.st.Has(subtarget.FlatScratchEnabled) {
		spare = span(0, 4)
	}
	for i, input := range [...]string{
		"dispatch-ptr", "dispatch-ptr", "queue-ptr", "queue-ptr", "implicitarg-ptr", "implicitarg-ptr", "dispatch-id",
		"dispatch-id",
		"workgroup-id-x", "workgroup-id-y", "workgroup-id-z", "lds-kernel-id",
	} {
		if attrs.Has("amdgpu-no-" + input) {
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
		t, align := p.Ty, layout.Align(p.Ty)
		a, byReference := p.Attrs.Get("byref")
		if byReference {
			t, align = a.Type, cmp.Or(int(p.Attrs.Int("align")), layout.Align(a.Type))
		}
		size = (size + align - 1) &^ (align - 1)
		param := &c.params[i]
		param.uniform = true
		if byReference {
			param.referenced, param.address = max(layout.AllocSize(t), 1), uint64(start+size)
		} else {
			leaves, offsets := interp.Leaves(layout, t)
			at := 0
			for k, leaf := range leaves {
				param.pieces = append(param.pieces,
					piece{offset: at, width: leaf.Size(), address: uint64(start + size + offsets[k])})
				at += leaf.Size()
			}
		}
		size += layout.AllocSize(t)
	}
	align := 4 << bit(l.st.OS == subtarget.HSA)
	l.explicitBytes, l.kernargEnd = size, uint64(start+(size+align-1)&^(align-1))
}
