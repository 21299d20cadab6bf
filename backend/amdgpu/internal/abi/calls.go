package abi

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/gisel/translate"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func (l *lowering) Call(b *mir.Builder, call *ir.Instr, pointer func() mir.Reg, args [][]mir.Reg,
	results []mir.Reg) bool {
	if call.IntrinsicName() != "" {
		l.chainCall(b, call, args)
		return true
	}
	cc := call.Call.CallConv
	callee := call.CalledFunction()
	layout := l.f.Module.Layout
	if call.Call.Sig.VarArg || fn.IsShader(cc) || fn.IsKernel(cc) {
		mir.Refusef("a variadic musttail call, or a call of an entry point")
	}
	attrs, resultAttrs := call.Call.Attrs, call.Call.ResultAttrs
	if callee != nil {
		attrs, resultAttrs = slices.Concat(callee.Attrs, attrs), slices.Concat(callee.ResultAttrs, resultAttrs)
	}
	var values []value
	var slot mir.Reg
	at, inMemory := mir.Place{Area: mir.AreaFrame, AddrSpace: addrspace.Private}, l.returnsInMemory(cc, call.Ty)
	if inMemory {
		at.Index = l.f.Frame.Add(&mir.StackObject{
			Size: int64(layout.AllocSize(call.Ty)), Align: layout.PreferredAlign(call.Ty),
		})
		slot = b.Value(op.G_FRAME_INDEX, private, mir.FrameIndex(at.Index))
		values = l.values(l.f.Module.PointerType(addrspace.Private), []mir.Reg{slot}, nil)
	}
	for i, arg := range call.CallArgs() {
		own := call.ArgAttrs(i)
		if callee != nil && i < len(callee.Params) {
			own = slices.Concat(callee.Params[i].Attrs, own)
		}
		before := len(values)
		values = l.appendParameter(values, arg.Type(), args[i], own)
		for n := before; n < len(values); n++ {
			values[n].source = arg
		}
	}

	operands := []mir.Operand{mir.Def(isa.SGPR(30, 2)), {}, mir.Imm(0), mir.Preserved(l.preserved(cc))}
	if callee == nil {
		operands[1] = mir.Use(pointer())
	}
	// Where the arguments go follows from what the callee itself does without, whatever the call says.
	placing := attrs
	if callee != nil && !callee.IsDeclaration() {
		placing = callee.Attrs
	}
	p := l.argumentPlaces(cc, placing)
	p.assign(l.f, values, inReg)
	jumps := callee != nil && !inMemory && p.stack <= l.info.StackArgBytes && l.mayJump(call)
	slots := l.outgoingSlots(b)
	switch {
	case jumps:
		slots = reusedSlots(b)
	case call.Flags.Has(ir.MustTail):
		mir.Refusef("a musttail call through a pointer, or with arguments that leave no room for it")
	default:
		b.Instr(isa.ADJCALLSTACKUP, mir.Imm(0), mir.Imm(0))
	}
	if callee != nil {
		operands[2] = mir.Global(callee, 0, 0)
		operands[1] = mir.Use(b.Value(op.G_GLOBAL_VALUE, translate.TypeOf(layout, callee.Ty), operands[2]))
	}
	var inputs []mir.Argument
	if cc != ir.CallAMDGPUGfx {
		inputs = l.inputsFor(b, attrs)
	}
	operands = append(operands, send(b, values, slots)...)
	if !l.st.Has(subtarget.FlatScratchEnabled) {
		inputs = slices.Insert(inputs, 0,
			mir.Argument{Phys: isa.SGPR(0, 4), Virtual: b.Copy(mir.V4S32, l.info.ScratchRSrc)})
	}
	for _, in := range inputs {
		b.Copy(mir.Into(in.Phys), in.Virtual)
		operands = append(operands, mir.Use(in.Phys).With(mir.Implicit))
	}
	if jumps {
		code := isa.SI_TCRETURN
		if cc == ir.CallAMDGPUGfx {
			code = isa.SI_TCRETURN_GFX
		}
		l.f.SetClass(operands[1].Reg(), l.f.Target.Desc(code).Operands[0].Class)
		b.Instr(code, slices.Concat(operands[1:3], []mir.Operand{mir.Imm(0)}, operands[3:])...)
		l.f.Frame.HasTailCall = true
		return true
	}
	mi := b.Instr(isa.G_SI_CALL, operands...)
	if !attrs.Has("convergent") {
		mi.Flags |= mir.NoConvergent
	}

	if !inMemory {
		returned := l.values(call.Ty, results, resultAttrs)
		l.placeResults(cc, returned)
		receive(b, returned, func(r mir.Reg) { mi.Add(mir.Def(r).With(mir.Implicit)) })
	}
	b.Instr(isa.ADJCALLSTACKDOWN, mir.Imm(0), mir.Imm(p.stack))
	if inMemory {
		l.eachResultPiece(b, call.Ty, slot, at, mir.MemLoad,
			func(i int, address mir.Reg, m *mir.MemOperand) { b.Load(op.G_LOAD, mir.Into(results[i]), address, m) })
	}
	return false
}

// mayJump reports whether a callee can return straight to this function's caller.
func (l *lowering) mayJump(call *ir.Instr) bool {
	plain := func(cc ir.CallConv) bool { return cc == ir.CallC || cc == ir.CallFast }
	own, other := l.f.IR.CallConv, call.Call.CallConv
	// The scalar arguments of amdgpu_gfx are in registers that the function would have to restore before it jumps.
	alike := plain(own) && plain(other) || own == ir.CallAMDGPUGfx && other == own && !passesScalars(call)
	return alike && translate.InTailPosition(l.f.IR, call) &&
		!slices.ContainsFunc(l.f.IR.Params, func(p *ir.Param) bool {
			return p.Attrs.Has("byval") || p.Attrs.Has("inreg")
		})
}

func passesScalars(call *ir.Instr) bool {
	return slices.ContainsFunc(call.Call.ArgAttrs, func(attrs ir.Attrs) bool { return attrs.Has("inreg") }) ||
		slices.ContainsFunc(call.CalledFunction().Params, func(p *ir.Param) bool { return p.Attrs.Has("inreg") })
}

func (l *lowering) preserved(cc ir.CallConv) *target.RegMask {
	name := "csr_amdgpu"
	if cc == ir.CallAMDGPUGfx {
		name += "_si_gfx"
	}
	if l.st.Has(subtarget.GFX90AInsts) {
		name += "_gfx90ainsts"
	}
	mask := l.f.Target.RegMask(name)
	if mask == nil {
		mir.Refusef("a call that preserves %s", name)
	}
	return mask
}

// A slotFinder gives the address of so many bytes at an offset among a callee's arguments, and describes that place.
type slotFinder func(offset, size int) (mir.Reg, mir.Place)

// reusedSlots puts the arguments of a tail call where the function's own arrived.
func reusedSlots(b *mir.Builder) slotFinder {
	return func(offset, size int) (mir.Reg, mir.Place) {
		index, address := incomingSlot(b, size, offset, true)
		return address, mir.Place{Area: mir.AreaFrame, Index: index, AddrSpace: addrspace.Private}
	}
}

// outgoingSlots puts them above the stack pointer.
func (l *lowering) outgoingSlots(b *mir.Builder) slotFinder {
	var top mir.Reg
	return func(offset, _ int) (mir.Reg, mir.Place) {
		if top == 0 && l.st.Has(subtarget.FlatScratchEnabled) {
			top = b.Copy(private, l.info.StackPointer)
		} else if top == 0 {
			top = b.Op(isa.G_AMDGPU_WAVE_ADDRESS, private, l.info.StackPointer)
		}
		return b.Op(op.G_PTR_ADD, private, top, b.Constant(mir.S32, int64(offset))),
			mir.Place{Area: mir.AreaStack, Offset: int64(offset), AddrSpace: addrspace.Private}
	}
}

// inputsFor reads the inputs that a callee with the attributes may need, each with the register that it expects it in.
func (l *lowering) inputsFor(b *mir.Builder, attrs ir.Attrs) []mir.Argument {
	var inputs []mir.Argument
	fixed := fn.CallableInputs()
	for _, input := range passedOn {
		if attrs.Has(absent[input]) {
			continue
		}
		t := mir.Scalar(isa.Bits(fixed[input].Reg))
		if t == mir.S64 && input != fn.DispatchID {
			t = constant
		}
		r := l.f.NewReg(t)
		if input == fn.ImplicitArgPtr && fn.IsKernel(l.f.IR.CallConv) {
			segment := l.f.NewReg(t)
			fn.ReadInput(b, segment, fn.KernargSegmentPtr)
			b.Op(op.G_PTR_ADD, mir.Into(r), segment, b.Constant(mir.S64, int64(fn.ImplicitArgOffset(l.f))))
		} else if at := l.info.Inputs[input]; fn.Locate(l.f, input) == at {
			fn.ReadInput(b, r, input)
		} else if at.Present { // The callee finds it in a trap register too, so nothing needs to be worked out.
			b.Copy(mir.Into(r), fn.LiveIn(l.f, at.Reg, t))
		} else {
			b.Op(op.G_IMPLICIT_DEF, mir.Into(r))
		}
		inputs = append(inputs, mir.Argument{Phys: fixed[input].Reg, Virtual: r})
	}
	if ids := l.packedIDs(b, attrs); ids != 0 {
		inputs = append(inputs, mir.Argument{Phys: fixed[fn.WorkItemIDX].Reg, Virtual: ids})
	}
	return inputs
}

// packedIDs gives the three work-item ids in one register, ten bits each, or NoReg if the callee needs none.
func (l *lowering) packedIDs(b *mir.Builder, attrs ir.Attrs) (packed mir.Reg) {
	needed := false
	for dimension := range 3 {
		input := fn.WorkItemIDX + fn.Input(dimension)
		at, single := l.info.Inputs[input], fn.MaxWorkItemID(l.f, dimension) == 0
		if attrs.Has(absent[input]) {
			continue
		}
		needed = true
		if !at.Present || at.Mask != 0 || single && dimension > 0 {
			continue
		}
		var id mir.Reg
		if single {
			id = b.Constant(mir.S32, 0)
		} else {
			id = b.Copy(mir.S32, fn.LiveIn(l.f, at.Reg, mir.S32))
			if dimension > 0 {
				id = b.Op(op.G_SHL, mir.S32, id, b.Constant(mir.S32, int64(10*dimension)))
			}
		}
		if packed != 0 {
			id = b.Op(op.G_OR, mir.S32, packed, id)
		}
		packed = id
	}
	switch at := l.info.Inputs[fn.WorkItemIDX]; {
	case packed != 0 || !needed:
		return packed
	case !at.Present:
		return b.Undef(mir.S32)
	default:
		return b.Copy(mir.S32, fn.LiveIn(l.f, at.Reg, mir.S32))
	}
}
