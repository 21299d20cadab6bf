package amdgpu_test

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu"
)

// command is one run of llc and a piece of what it must print on each stream.
type command struct {
	flags, input   string
	status         int
	stdout, stderr string
}

func (c command) check(t *testing.T) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	args := strings.Fields("-mtriple=amdgcn -mcpu=gfx900 " + c.flags)
	status := amdgpu.LLC(context.Background(), args, "", strings.NewReader(c.input), &stdout, &stderr)
	if status != c.status || !strings.Contains(stdout.String(), c.stdout) ||
		!strings.Contains(stderr.String(), c.stderr) {
		t.Errorf("want status %d, %q and %q; got status %d and\n%s\n%s", c.status, c.stdout, c.stderr, status,
			&stdout, &stderr)
	}
}

// mirFunction is a document whose instructions start on line 7.
func mirFunction(name string, lines ...string) string {
	return "---\nname: " + name + "\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $vgpr0, $sgpr0\n    " +
		strings.Join(lines, "\n    ") + "\n...\n"
}

func TestExitStatuses(t *testing.T) {
	const none = "-x mir -run-pass=none"
	good := mirFunction("good", "S_ENDPGM 0")
	unselectable := mirFunction("f", "%0:sgpr(<2 x s16>) = COPY $sgpr0", "%1:sgpr(<2 x s16>) = G_ADD %0, %0",
		"S_ENDPGM 0, implicit %1")
	for name, c := range map[string]command{
		"unknown flag": {flags: "-frobnicate", status: 3, stderr: "llc: error: unsupported: the flag -frobnicate"},
		"unknown pass": {
			flags: "-x mir -run-pass=frobnicate", status: 3, stderr: "unsupported: the pass frobnicate",
		},
		"unknown processor": {
			flags: none + " -mcpu=gfx9999", status: 3, stderr: "unsupported: the processor 'gfx9999'",
		},
		"other target":   {flags: none + " -mtriple=x86_64", status: 3, stderr: "unsupported: the target 'x86_64'"},
		"other selector": {status: 3, stderr: "pass -global-isel"},
		"bad value":      {flags: "-fp-contract=loose", status: 1, stderr: "expected one of fast, on, off"},
		"missing file": {
			flags: "-global-isel nothing.ll", status: 1, stderr: "nothing.ll: could not open input file",
		},
		"a refused function leaves the others": {
			"-x mir -run-pass=amdgpu-regbankselect,amdgpu-regbanklegalize",
			mirFunction("f", "%0:_(s32) = COPY $vgpr0", "%1:_(s32) = G_FSIN %0") + good,
			3, "name:            good", "unsupported: @f: %1:vgpr(s32) = G_FSIN %0:vgpr (amdgpu-regbanklegalize)",
		},
		"what llc cannot select is an error": {"-x mir -run-pass=instruction-select", unselectable, 1, "",
			"LLVM ERROR: cannot select: %1:sgpr(<2 x s16>) = G_ADD"},
		"or a remark": {
			"-x mir -run-pass=instruction-select -global-isel-abort=2 -pass-remarks-missed=gisel*", unselectable,
			0, "failedISel:      true",
			"remark: <unknown>:0:0: cannot select: %1:sgpr(<2 x s16>) = G_ADD %0:sgpr, %0:sgpr (in function: f)",
		},
		"bfloat is not added as halves": {"-global-isel -mcpu=gfx1200", `
			define void @f(<2 x bfloat> %x, <4 x i32> inreg %d) {
			  call <2 x bfloat> @llvm.amdgcn.raw.buffer.atomic.fadd(<2 x bfloat> %x, <4 x i32> %d, i32 0, i32 0, i32 0)
			  ret void
			}`, 3, "", "@f: a buffer atomic that adds bfloat"},
		"GFX10 cannot load four samples": {"-global-isel -mcpu=gfx1010", `
			define <4 x float> @f(i32 %x, <8 x i32> inreg %d) {
			  %r = call <4 x float> @llvm.amdgcn.image.msaa.load.2dmsaa.v4f32.i32(i32 1, i32 %x, i32 %x, i32 %x,
			    <8 x i32> %d, i32 0, i32 0)
			  ret <4 x float> %r
			}`, 1, "", "cannot select"},
		"dumps": {"-global-isel -print-after-all", "define void @f() { ret void }", 0, "s_setpc_b64",
			"IR Dump After legalizer"},
		"stop early": {"-global-isel -stop-before=legalizer", "define i8 @f(i8 %x) { %y = add i8 %x, %x ret i8 %y }",
			0, "(s8) = G_ADD", ""},
	} {
		t.Run(name, c.check)
	}
}

func TestBadMIRIsExplained(t *testing.T) {
	const x = "%0:_(s32) = COPY $vgpr0"
	for want, lines := range map[string][]string{
		// The parser.
		"<stdin>:7:5: error: unknown machine instruction name 'COPI'":    {"COPI"},
		"<stdin>:7:22: error: unknown register name 'vgpr999'":           {"%0:_(s32) = COPY $vgpr999"},
		"<stdin>:7:5: error: generic virtual registers must have a type": {"%0:_ = COPY $vgpr0"},
		"<stdin>:8:29: error: inconsistent type":                         {x, "S_ENDPGM 0, implicit %0(s64)"},
		"<stdin>:7:10: error: use of undefined machine basic block #4":   {"G_BR %bb.4"},
		"missing implicit register operand 'implicit $exec'":             {"%0:vgpr_32 = V_MOV_B32_e32 0"},
		"cannot determine class or bank of virtual register %9":          {"S_ENDPGM 0, implicit %9"},
		"expected a power-of-2 literal": {"%1:_(p3) = COPY $vgpr0",
			"%2:_(s32) = G_LOAD %1 :: (load (s32), align 3)"},
		// The verifier.
		"Type mismatch in generic instruction ***\n- function:    f": {x, "%1:_(s64) = G_ADD %0, %0"},
		"G_TRUNC must narrow":                                    {x, "%1:_(s64) = G_TRUNC %0"},
		"- at:          <stdin>:8":                               {x, "%1:_(s32) = G_ADD %0"},
		"G_UNMERGE_VALUES needs results of one type that add up": {x, "%1:_(s8), %2:_(s8) = G_UNMERGE_VALUES %0"},
		"Copy Instruction is illegal with mismatching sizes":     {"%0:_(s64) = COPY $vgpr0"},
		"Using an undefined physical register: $vgpr1":           {"%0:_(s32) = COPY $vgpr1"},
		"defs don't dominate all uses":                           {"%1:_(s32) = G_ADD %0, %0", x},
		"Non-terminator instruction after the first terminator":  {"S_ENDPGM 0", x},
		"must have one mem operand":                              {"%1:_(p3) = COPY $vgpr0", "%2:_(s32) = G_LOAD %1"},
		"expected class sreg_32, but got vgpr_32": {"%0:vgpr_32 = COPY $vgpr0",
			"%1:sreg_32 = S_MOV_B32 %0"},
	} {
		t.Run(want, command{"-x mir -run-pass=none", mirFunction("f", lines...), 1, "", want}.check)
	}
}

func TestConstantBusLimit(t *testing.T) {
	twoScalars := mirFunction("f", "%0:sreg_32 = S_MOV_B32 100",
		"%1:vgpr_32 = V_ADD_U32_e64 %0, $sgpr0, 0, implicit $exec")
	t.Run("one on GFX9", command{"-x mir -run-pass=none", twoScalars, 1, "", "constant bus"}.check)
	t.Run("two from GFX10", command{"-x mir -run-pass=none -mcpu=gfx1010", twoScalars, 0, "V_ADD_U32_e64", ""}.check)
}
