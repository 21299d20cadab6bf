package amdgpu

import (
	"slices"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/pass"
)

// spoiling is the target with one more pass, which damages the function.
type spoiling struct {
	*target
	spoil func(f *mir.Function, add *mir.Instr)
}

func (s spoiling) Passes() []pass.Pass {
	return append(slices.Clip(s.target.Passes()), pass.Pass{Name: "spoil", Run: func(f *mir.Function) {
		s.spoil(f, f.Blocks[0].Last())
	}})
}

// The verifier passes over what has not changed since its last run, so it must see every kind of change.
func TestTheVerifierSeesChangesToVerifiedCode(t *testing.T) {
	const input = `name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0, $sgpr0
    %0:vgpr_32 = COPY $vgpr0
    %1:_(s32) = COPY $vgpr0
    %2:_(s32) = G_ADD %1, %1
    %3:vgpr_32 = V_ADD_U32_e64 1, %0, 0, implicit $exec
`
	for want, spoil := range map[string]func(f *mir.Function, add *mir.Instr){
		"":                         func(*mir.Function, *mir.Instr) {},
		"uses literal":             func(_ *mir.Function, add *mir.Instr) { add.Operand(1).SetImm(1000) },
		"marked as implicit":       func(_ *mir.Function, add *mir.Instr) { add.Operand(2).Flags |= mir.Implicit },
		"Too few operands":         func(_ *mir.Function, add *mir.Instr) { add.Truncate(2) },
		"Illegal virtual register": func(f *mir.Function, add *mir.Instr) { f.SetClass(add.Reg(0), isa.SGPR32) },
		"Type mismatch":            func(f *mir.Function, add *mir.Instr) { f.SetType(add.Prev().Reg(0), mir.S64) },
		"must have a bank":         func(f *mir.Function, _ *mir.Instr) { f.Props |= mir.RegBankSelected },
		"undefined physical":       func(f *mir.Function, _ *mir.Instr) { f.Blocks[0].LiveIns = nil },
		"without a def":            func(f *mir.Function, _ *mir.Instr) { f.Blocks[0].First().Erase() },
		"dominate": func(f *mir.Function, add *mir.Instr) {
			f.Def(add.Reg(2)).MoveTo(add.Block(), nil)
		},
		"Missing mayLoad": func(_ *mir.Function, add *mir.Instr) {
			add.Mem = []*mir.MemOperand{{Flags: mir.MemLoad, BaseAlign: 1}}
		},
	} {
		status, messages := legalizeText(spoiling{&target{}, spoil}, input,
			"-mcpu=gfx900", "-run-pass=spoil", "-verify-machineinstrs")
		if (status == 0) != (want == "") || !strings.Contains(messages, want) {
			t.Errorf("want %q; got status %d: %s", want, status, messages)
		}
	}
}
