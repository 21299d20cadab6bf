// Package moderegister is the pass si-mode-register. It sets the rounding of doubles and halves for the few
// instructions that need another than the usual one, and sets it back for the next that rounds.
package moderegister

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// A rounding is the value of the mode register's field for doubles and halves, or one of two ways not to know it.
type rounding int8

const (
	toNearest  rounding = 0
	towardZero rounding = 3
	// unreached is the state of a block that no path has come to yet, and mixed that of one whose paths disagree.
	unreached rounding = -1
	mixed     rounding = -2
)

var field = isa.HardwareField{Register: isa.HardwareMode, Offset: 2, Width: 2}

// conversion gives the instruction that a conversion with a rounding of its own becomes, or else op.Invalid.
func conversion(code op.Code) op.Code {
	switch code {
	case isa.FPTRUNC_ROUND_F16_F32_PSEUDO:
		return isa.V_CVT_F16_F32_e32
	case isa.FPTRUNC_ROUND_F32_F64_PSEUDO:
		return isa.V_CVT_F32_F64_e32
	}
	return op.Invalid
}

func truncates(code op.Code) bool {
	return code == isa.V_INTERP_P1LL_F16 || code == isa.V_INTERP_P1LV_F16 || code == isa.V_INTERP_P2_F16
}

// exact are the roots of the operations on doubles and halves that never round.
var exact = []op.Code{
	isa.V_MIN_F16_e64, isa.V_MAX_F16_e64, isa.V_MIN_F64_e64, isa.V_MAX_F64_e64, isa.V_PK_MIN_F16, isa.V_PK_MAX_F16,
	isa.V_CVT_F64_F32_e64, isa.V_CVT_F64_I32_e64, isa.V_CVT_F64_U32_e64, isa.V_CVT_PKRTZ_F16_F32_e64,
	isa.V_TRUNC_F64_e64, isa.V_FLOOR_F64_e64, isa.V_CEIL_F64_e64, isa.V_RNDNE_F64_e64, isa.V_FREXP_MANT_F64_e64,
}

// wanted gives the rounding that an instruction needs, if it rounds.
func wanted(f *fn.Func, mi *mir.Instr) (rounding, bool) {
	info := f.I(mi)
	switch {
	case conversion(mi.Op) != op.Invalid:
		return rounding(f.ImmArg(mi, isa.Imm)), true
	case truncates(mi.Op):
		return towardZero, true
	}
	wideOrNarrow := info.Result == isa.F64 || info.Result == isa.F16 || info.Result == isa.V2F16
	rounds := info.Has(isa.ReadsMode) && wideOrNarrow && !f.IsTrans(mi) && !slices.Contains(exact, info.Root)
	return toNearest, rounds || info.Root == isa.V_CVT_F32_F64_e64
}

// Run inserts the writes of the mode register. A strictfp function keeps what it has set itself.
func Run(f *fn.Func) {
	unusual := func(code op.Code, info *isa.Info) bool {
		return truncates(code) || conversion(code) != op.Invalid || info.Operation == isa.SetRegister
	}
	if !f.MayHaveOne(unusual) || f.IR.Attrs.Has("strictfp") {
		return
	}
	incoming := slices.Repeat([]rounding{unreached}, f.BlockLimit())
	incoming[f.Blocks[0].Number] = toNearest
	for changed := true; changed; {
		changed = false
		for _, b := range f.ReversePostOrder() {
			out := walk(f, b, incoming[b.Number], false)
			for _, succ := range b.Succs {
				if in := &incoming[succ.Number]; *in == unreached {
					*in, changed = out, true
				} else if *in != out && *in != mixed {
					*in, changed = mixed, true
				}
			}
		}
	}
	for _, b := range f.Blocks {
		walk(f, b, incoming[b.Number], true)
	}
}

func walk(f *fn.Func, b *mir.Block, current rounding, edit bool) rounding {
	rounded, settled := false, false
	var first *mir.Instr // the first that rounds, while nothing in the block has set the mode
	for mi := range b.Instrs() {
		if f.I(mi).Operation == isa.SetRegister && isa.DecodeHardwareField(mi.Imm(1)).Register == isa.HardwareMode {
			// Before a write of the mode, llc does not rely on what the block was entered with.
			if edit && first != nil {
				set(f, first, mixed, current)
			}
			first, settled = nil, true
			current = afterSetting(mi, current, rounded)
		}
		want, rounds := wanted(f, mi)
		if !rounds {
			continue
		}
		if edit && want != current {
			set(f, mi, current, want)
		}
		if want != current {
			first, settled = nil, true
		} else if !settled && !rounded && conversion(mi.Op) == op.Invalid {
			first = mi
		}
		if code := conversion(mi.Op); edit && code != op.Invalid {
			convert(f, mi, code)
		}
		current, rounded = want, true
	}
	return current
}

// set writes those bits of the field that may differ.
func set(f *fn.Func, before *mir.Instr, from, to rounding) {
	part := field
	if from >= 0 {
		differing := uint8(from ^ to)
		part.Offset += bits.TrailingZeros8(differing)
		part.Width = bits.OnesCount8(differing)
	}
	value := int64(to) << field.Offset & part.Mask() >> part.Offset
	f.InsertBefore(before, isa.S_SETREG_IMM32_B32, mir.Imm(value), mir.Imm(part.Encode()))
}

func convert(f *fn.Func, mi *mir.Instr, code op.Code) {
	if f.M.Available(code) {
		mi.SetOp(code)
		mi.RemoveOperand(2)
	} else {
		f.Convert(mi, f.M.Info(f.M.Info(code).E64).Fake16)
	}
}

// afterSetting gives the rounding behind an s_setreg. Like llc, it trusts a write of other fields of the mode
// register only once something in the block has rounded.
func afterSetting(mi *mir.Instr, current rounding, rounded bool) rounding {
	set := isa.DecodeHardwareField(mi.Imm(1))
	switch covered := set.Mask() & field.Mask(); {
	case covered == 0 && rounded:
		return current
	case covered != field.Mask() || !mi.Operand(0).IsImm():
		return mixed
	}
	return rounding(mi.Imm(0) << set.Offset & field.Mask() >> field.Offset)
}
