package abi

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/gisel/translate"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// The arguments of llvm.amdgcn.cs.chain. The last three are there if the flags ask for a change in the number of VGPRs.
const (
	chainCallee = iota
	chainExec
	chainScalars
	chainVectors
	chainFlags
	chainVGPRs
	chainFallbackExec
	chainFallbackCallee
)

// chainCall jumps to the next function of a chain, which never returns.
func (l *lowering) chainCall(b *mir.Builder, call *ir.Instr, args [][]mir.Reg) {
	wave32 := l.st.WaveSize() == 32
	flags, _ := call.Args[chainFlags].(*ir.Const)
	resizes := flags != nil && flags.Bits == 1 && len(args) == chainFallbackCallee+1 && wave32
	if !resizes && (flags == nil || flags.Bits != 0 || len(args) != chainFlags+1) ||
		call.Args[chainExec].Type().Bits != l.st.WaveSize() {
		translate.Impossible(l.f, call)
	}
	operand := func(i int, class *target.RegClass) mir.Operand {
		if c, ok := call.Args[i].(*ir.Const); ok && c.Kind == ir.ConstInt {
			return mir.Imm(c.Int64())
		}
		l.f.SetClass(args[i][0], class)
		return mir.Use(args[i][0])
	}
	symbol := mir.Imm(0)
	if callee, ok := call.Args[chainCallee].(*ir.Function); ok {
		symbol = mir.Global(callee, 0, 0)
		args[chainCallee] = []mir.Reg{b.Value(op.G_GLOBAL_VALUE, l.f.Type(args[chainCallee][0]), symbol)}
	}
	code, mask := isa.SI_CS_CHAIN_TC_W64, isa.SReg64
	if wave32 {
		code, mask = isa.SI_CS_CHAIN_TC_W32, isa.SReg32
	}
	operands := []mir.Operand{operand(chainCallee, isa.CCRSGPR64), symbol, mir.Imm(0), operand(chainExec, mask)}
	if resizes {
		code, operands[1] = isa.SI_CS_CHAIN_TC_W32_DVGPR, mir.Imm(0) // either callee may be the next
		operands = append(operands, operand(chainVGPRs, isa.SReg32), operand(chainFallbackExec, mask),
			operand(chainFallbackCallee, isa.CCRSGPR64))
	}
	values := slices.Concat(
		l.values(call.Args[chainScalars].Type(), args[chainScalars], ir.Attrs{{Name: "inreg"}}),
		l.values(call.Args[chainVectors].Type(), args[chainVectors], nil))
	p := l.argumentPlaces(ir.CallAMDGPUCSChain, nil)
	p.assign(l.f, values, inReg)
	if p.stack > 0 {
		mir.Refusef("a chained call with more arguments than registers")
	}
	operands = append(operands, mir.Preserved(l.f.Target.RegMask("amdgpu_allvgprs")))
	operands = append(operands, send(b, values, nil)...)
	if !l.st.Has(subtarget.FlatScratchEnabled) {
		b.Copy(mir.Into(fn.ChainScratchRSrc()), b.Copy(mir.V4S32, l.info.ScratchRSrc))
		operands = append(operands, mir.Use(fn.ChainScratchRSrc()).With(mir.Implicit))
	}
	b.Instr(code, operands...)
	l.f.Frame.HasTailCall = true
}
