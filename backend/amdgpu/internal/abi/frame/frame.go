// Package frame lays out the stack frame, writes the prologue, and turns frame indices into addresses.
package frame

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

const stackAlign = 16

// ReserveRegisters sets aside the registers through which the function reaches its stack.
func ReserveRegisters(f *fn.Func) {
	in := f.FI
	if in.Entry && needsFramePointer(f) {
		if f.PreloadedSGPRs() > 33 {
			mir.Refusef("a frame pointer in a shader with over 33 scalar arguments")
		}
		in.FrameOffset = isa.SGPR(33, 1)
	}
	f.Frame.MaxAlignment = max(f.Frame.MaxAlignment, int(f.IR.Attrs.Int("alignstack")))
	if isRealigned(f) {
		if f.IR.Attrs.Has("no-realign-stack") {
			mir.Refusef("an over-aligned stack object under the attribute no-realign-stack")
		}
		in.BasePointer = isa.SGPR(34, 1)
	}
	if in.StackPointer == isa.SPReg {
		in.StackPointer = stackPointer(f)
	}
	if in.ScratchRSrc != isa.PrivateRsrcReg || f.M.Has(subtarget.FlatScratchEnabled) {
		return
	}
	sgprs, _ := f.MaxRegisters()
	in.ScratchRSrc = isa.SGPR(sgprs&^3-4, 4)
	// At -O0 spills are to be expected.
	if given := in.Inputs[fn.PrivateSegmentBuffer]; given.Present && (usesStack(f) || f.Options.OptLevel == 0) {
		in.ScratchRSrc = given.Reg
	}
}

// stackPointer gives the register that is set aside, whether or not the function has a use for it. It is s32, unless
// the hardware puts an input of its own there.
func stackPointer(f *fn.Func) mir.Reg {
	isTaken := func(r mir.Reg) bool {
		return slices.ContainsFunc(f.LiveIns, func(in mir.Argument) bool { return in.Phys == r })
	}
	r := isa.SGPR(32, 1)
	for i := 0; isTaken(r) && !namesStackPointer(f); i++ {
		r = isa.SGPR(i, 1)
	}
	return r
}

func usesStack(f *fn.Func) bool { return len(f.Frame.Objects) > 0 || f.Frame.HasCalls }

// IsDynamic reports whether the function has a stack object of variable size.
func IsDynamic(f *fn.Func) bool {
	return slices.ContainsFunc(f.Frame.Objects, func(o *mir.StackObject) bool { return o.Kind == mir.StackVariable })
}

func isRealigned(f *fn.Func) bool { return !f.FI.OwnsStack() && f.Frame.MaxAlignment > stackAlign }

// needsFramePointer reports whether even an entry function, whose frame starts at zero, has a frame pointer.
func needsFramePointer(f *fn.Func) bool {
	return IsDynamic(f) || f.Frame.FrameAddressTaken || f.IR.Attrs.Value("frame-pointer") == "all"
}

func hasFramePointer(f *fn.Func) bool {
	return f.Frame.HasCalls || isRealigned(f) || needsFramePointer(f)
}

// Size is the most bytes of stack that the function itself takes, but for objects of variable size.
func Size(f *fn.Func) int64 {
	if isRealigned(f) {
		return f.Frame.StackSize + int64(f.Frame.MaxAlignment)
	}
	return f.Frame.StackSize
}

// perWave converts bytes of a lane to the unit of the stack pointer, which for a buffer counts those of all lanes.
func perWave(f *fn.Func, bytes int64) int64 {
	if f.M.Has(subtarget.FlatScratchEnabled) {
		return bytes
	}
	return bytes * int64(f.M.WaveSize())
}

// reach is the greatest offset that an access to the stack can hold.
func reach(f *fn.Func) int64 {
	if f.M.Has(subtarget.FlatScratchEnabled) {
		return 1<<(f.M.FlatOffsetBits()-1) - 1
	}
	return f.M.MaxBufferOffset()
}

// NeedsSpareSGPR reports whether an address in the frame may have to be computed in a scalar register.
func NeedsSpareSGPR(f *fn.Func) bool { return len(f.Frame.Objects)+len(f.Frame.Fixed) > 0 }

// Lower lays out the stack, writes the code with which the function starts and ends, and turns frame indices into
// offsets.
func Lower(f *fn.Func) {
	var returns []*mir.Instr
	for mi := range f.Instrs() {
		if mi.Op == isa.ADJCALLSTACKUP || mi.Op == isa.ADJCALLSTACKDOWN {
			mi.Erase()
		} else if mi.Is(target.Return) {
			returns = append(returns, mi)
		}
	}
	lowerLanes(f)
	if f.FI.Entry {
		layOut(f, nil)
		replaceIndices(f)
		prologue(f)
	} else if f.FI.Chain {
		lowerChain(f, returns)
	} else {
		s := planSaves(f)
		layOut(f, s.vectors)
		if !s.isEmpty() {
			s.prologue()
			for _, ret := range returns {
				s.epilogue(ret)
			}
		}
		if usesStack(f) || len(f.Frame.Fixed) > 0 {
			live.UpdateLiveIns(f.Function)
			replaceIndices(f)
		}
	}
	live.UpdateLiveIns(f.Function)
}

// layOut gives each object its offset, those of the saved registers first.
func layOut(f *fn.Func, first []saved) {
	frame := &f.Frame
	var size, total int64
	for _, o := range frame.Fixed {
		size = max(size, o.Offset+o.Size)
	}
	var order []*mir.StackObject
	for _, s := range slices.Backward(first) {
		order = append(order, frame.Object(s.at))
	}
	var spills, others []*mir.StackObject
	for _, o := range frame.Objects {
		total += o.Size
		switch {
		case o.Dead || o.Kind == mir.StackVariable || slices.Contains(order, o):
		case o.Kind == mir.StackSpill:
			spills = append(spills, o)
		default:
			others = append(others, o)
		}
	}
	// llc keeps a word for emergency spills. In a frame whose end is out of reach, that and the spills come first.
	spare := int64(4 * min(len(frame.Objects)+len(frame.Fixed), 1))
	if size+total+spare > reach(f) {
		size, spare = size+spare, 0
		order = slices.Concat(order, spills, others)
	} else {
		order = slices.Concat(order, others, spills)
	}
	for _, o := range order {
		o.Offset = alignUp(size, max(o.Align, 1))
		size = o.Offset + o.Size
	}
	align := max(frame.MaxAlignment, 4)
	if frame.HasCalls || IsDynamic(f) {
		align = max(align, stackAlign)
	}
	frame.StackSize = alignUp(size+spare, align)
}

func alignUp(n int64, align int) int64 { return n + -n&int64(align-1) }

// findSGPRs finds a scalar tuple, from number first on, that is neither in used, nor set aside, nor the caller's.
func findSGPRs(f *fn.Func, used live.Set, first, n int) mir.Reg {
	for _, r := range f.SetAside() {
		used.Add(isa.Slots(r))
	}
	limit, _ := f.MaxRegisters()
	for i := (first + n - 1) / n * n; i+n <= limit; i += n {
		if r := isa.SGPR(i, n); !used.Any(i, n) && !f.MustPreserve(r) {
			return r
		}
	}
	return target.NoReg
}

func freeSGPRs(f *fn.Func, used live.Set, first, n int) mir.Reg {
	r := findSGPRs(f, used, first, n)
	if r == target.NoReg {
		mir.Refusef("a stack access while all scalar registers are in use")
	}
	return r
}

// namesStackPointer reports whether a shader calls, or allocates as it runs.
func namesStackPointer(f *fn.Func) bool {
	named := f.NamedRegisters()
	return f.Frame.HasCalls || f.Frame.HasTailCall || IsDynamic(f) || named.Any(isa.Slots(isa.SPReg))
}
