package amdgpu

import (
	"fmt"
	"strings"
	"testing"
)

func listing(code string) string {
	return "\t.type\tf,@function\nf:\n" + strings.ReplaceAll(code, "; ", "\n") + "\n.Lfunc_end0:\n"
}

func machineFunction(body string) string {
	return "---\nname: f\nbody: |\n  bb.0:\n    " + strings.ReplaceAll(body, "; ", "\n    ") + "\n...\n"
}

func judgeOne(t *testing.T, cpu, input, output string) Verdict {
	t.Helper()
	verdicts, err := Judge(t.Context(), []string{"-mtriple=amdgcn", "-mcpu", cpu, "-unknown-flag"}, []byte(input),
		[]byte(output))
	if err != nil || len(verdicts) != 1 {
		t.Fatalf("got %v, %v", verdicts, err)
	}
	return verdicts[0]
}

// judgePair checks that the right output agrees, and that each edit of it, "old -> new", makes it differ.
func judgePair(t *testing.T, cpu, input, right string, wrap func(string) string, edits []string) {
	t.Helper()
	if v := judgeOne(t, cpu, input, wrap(right)); v.Outcome != Agrees || v.Tried == 0 {
		t.Errorf("the right code: %+v", v)
	}
	for _, edit := range edits {
		old, replacement, _ := strings.Cut(edit, " -> ")
		v := judgeOne(t, cpu, input, wrap(strings.Replace(right, old, replacement, 1)))
		if v.Outcome != Differs || v.Inputs == "" {
			t.Errorf("with %s: %+v", edit, v)
		}
	}
}

func TestJudgeAssembly(t *testing.T) {
	const enter, leave = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); ", "; s_setpc_b64 s[30:31]"
	for _, c := range []struct {
		name, cpu, ir, code string
		edits               []string
	}{
		{"carry", "gfx900", "define i64 @f(i64 %a, i64 %b) { %r = add i64 %a, %b ret i64 %r }",
			enter + "v_add_co_u32_e32 v0, vcc, v0, v2; v_addc_co_u32_e32 v1, vcc, v1, v3, vcc" + leave,
			[]string{"v_addc_co_u32_e32 v1, vcc, v1, v3, vcc -> v_add_u32_e32 v1, v1, v3", "vmcnt(0) -> vmcnt(1)",
				"s[30:31] -> s[28:29]",
				"s_setpc -> v_mov_b32_e32 v40, 0; s_setpc"}},
		{"junk above a short argument", "gfx1010", "define i32 @f(i8 %a) { %r = zext i8 %a to i32 ret i32 %r }",
			enter + "v_and_b32_e32 v0, 0xff, v0" + leave, []string{"0xff -> 0xffff"}},
		{"poison", "gfx1010", "define i32 @f(i32 %a, i32 %n) { %r = shl i32 %a, %n ret i32 %r }",
			enter + "v_min_u32_e32 v1, 31, v1; v_lshlrev_b32_e32 v0, v1, v0" + leave, []string{"31 -> 15"}},
		{"fusing needs a flag", "gfx1010",
			"define amdgpu_vs float @f(float %a, float %b) { %p = fmul float %a, %a %r = fadd float %p, %b " +
				"ret float %r }",
			"v_mul_f32_e32 v2, v0, v0; v_add_f32_e32 v0, v2, v1",
			[]string{"v_add_f32_e32 v0, v2, v1 -> v_fma_f32 v0, v0, v0, v1"}},
		{"contraction", "gfx1010",
			"define amdgpu_vs float @f(float %a, float %b) { %p = fmul contract float %a, %a %r = fadd contract " +
				"float %p, %b ret float %r }",
			"v_fma_f32 v0, v0, v0, v1", []string{"v1 -> -v1", "v1 -> v1 clamp"}},
		{"a division needs more than an estimate", "gfx1010",
			"define amdgpu_vs float @f(float %a, float %b) { %r = fdiv afn float %a, %b ret float %r }",
			"v_rcp_f32_e32 v1, v1; v_mul_f32_e32 v0, v0, v1", []string{"v_rcp -> v_rsq"}},
		{"packed and SDWA", "gfx900",
			"define i32 @f(<2 x i16> %a) { %s = add <2 x i16> %a, <i16 1, i16 1> %h = extractelement <2 x i16> %s, " +
				"i32 1 %r = sext i16 %h to i32 ret i32 %r }",
			enter +
				"v_pk_add_u16 v0, v0, 1 op_sel_hi:[1,0]; v_mov_b32_sdwa v0, sext(v0) dst_sel:DWORD " +
				"dst_unused:UNUSED_PAD src0_sel:WORD_1" + leave,
			[]string{" op_sel_hi:[1,0] -> ", "sext(v0) -> v0", "WORD_1 -> WORD_0"}},
		{"dual issue reads before it writes", "gfx1200",
			"define amdgpu_vs <2 x float> @f(<2 x float> %a) { %r = shufflevector <2 x float> %a, <2 x float> " +
				"poison, <2 x i32> <i32 1, i32 0> ret <2 x float> %r }",
			"v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0",
			[]string{"v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 -> v_mov_b32_e32 v0, v1; v_mov_b32_e32"}},
		{"kernel", "gfx1200",
			"define amdgpu_kernel void @f(ptr addrspace(1) %p) { %i = call i32 @llvm.amdgcn.workitem.id.x() %q " +
				"= getelementptr i32, ptr addrspace(1) %p, i32 %i store volatile i32 7, ptr addrspace(1) %q ret void " +
				"}\ndeclare i32 @llvm.amdgcn.workitem.id.x()",
			"s_load_b64 s[0:1], s[4:5], 0x24; v_and_b32_e32 v0, 0x3ff, v0; v_lshlrev_b32_e32 v0, 2, v0; " +
				"v_mov_b32_e32 v1, 7; s_wait_kmcnt 0x0; " +
				"global_store_b32 v0, v1, s[0:1]; s_wait_storecnt 0x0; s_endpgm",
			[]string{
				"s_wait_kmcnt -> s_wait_loadcnt", "s_wait_storecnt 0x0 -> s_nop 0", "s_endpgm -> s_nop 0",
				"b32 v0, v1 -> b16 v0, v1", "0x3ff -> -1",
			}},
		{"loads return in order", "gfx900",
			"define amdgpu_vs float @f(ptr addrspace(3) %p) { %a = load float, ptr addrspace(3) %p ret float %a }",
			"ds_read_b32 v1, v0; ds_read_b32 v2, v0 offset:4; s_waitcnt lgkmcnt(1); v_mov_b32_e32 v0, v1",
			[]string{"lgkmcnt(1) -> lgkmcnt(2)", "v1, v0 -> v1, v0 offset:8"}},
		{"divergent loop", "gfx1010",
			"define i32 @f(i32 %n) {\ne: br label %l\nl: %i = phi i32 [0, %e], [%j, %l] %j = add i32 %i, 1 %c = icmp " +
				"ult i32 %i, %n br i1 %c, label %l, label %x\nx: ret i32 %j }",
			enter +
				"s_mov_b32 s4, exec_lo; v_mov_b32_e32 v1, 0; .LBB0_1:; v_cmp_lt_u32_e32 vcc_lo, v1, v0; " +
				"v_add_nc_u32_e32 v1, 1, v1; " +
				"s_and_b32 exec_lo, exec_lo, vcc_lo; s_cbranch_execnz .LBB0_1; s_mov_b32 exec_lo, s4; " +
				"v_mov_b32_e32 v0, v1" + leave,
			[]string{"s_mov_b32 exec_lo, s4 -> s_nop 0", "s_and_b32 exec_lo -> s_and_b32 s5", "v_cmp_lt -> v_cmp_le"}},
	} {
		t.Run(c.name, func(t *testing.T) { judgePair(t, c.cpu, c.ir, c.code, listing, c.edits) })
	}
}

func TestJudgeMIR(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		edits               []string
	}{
		{"widening",
			"%0:_(s32) = COPY $vgpr0; %1:_(s8) = G_TRUNC %0; %2:_(s8) = G_CONSTANT i8 3; %3:_(s8) = G_LSHR %1, %2; " +
				"%4:_(s32) = G_ANYEXT %3; $vgpr0 = COPY %4",
			"%0:_(s32) = COPY $vgpr0; %1:_(s8) = G_TRUNC %0; %2:_(s32) = G_ZEXT %1; %3:_(s32) = G_CONSTANT i32 3; " +
				"%4:_(s32) = G_LSHR %2, %3; $vgpr0 = COPY %4",
			[]string{"G_ZEXT -> G_ANYEXT", "G_ZEXT -> G_SEXT"}},
		{"banks, with a result that nothing uses",
			"%0:_(s32) = COPY $vgpr0; %1:_(s32) = G_ADD %0, %0",
			"%0:vgpr(s32) = COPY $vgpr0; %1:vgpr(s32) = G_ADD %0, %0",
			[]string{"%1:vgpr -> %1:sgpr"}},
		{"selection",
			"%0:vgpr(s32) = COPY $vgpr0; %1:vgpr(s32) = COPY $vgpr1; %2:vcc(s1) = G_ICMP intpred(slt), %0, %1; " +
				"S_ENDPGM 0, implicit %2",
			"%0:vgpr_32 = COPY $vgpr0; %1:vgpr_32 = COPY $vgpr1; %2:sreg_64_xexec = V_CMP_LT_I32_e64 %0, %1, " +
				"implicit $exec; S_ENDPGM 0, implicit %2",
			[]string{"LT_I32 -> LT_U32", "LT_I32 -> LE_I32"}},
		{"64-bit scalar indexing counts dwords",
			"%0:sgpr(<2 x s64>) = COPY $sgpr0_sgpr1_sgpr2_sgpr3; %1:sgpr(s32) = COPY $sgpr4; %2:sgpr(s64) " +
				"= G_EXTRACT_VECTOR_ELT %0, %1; S_ENDPGM 0, implicit %2",
			"%0:sgpr_128 = COPY $sgpr0_sgpr1_sgpr2_sgpr3; %1:sreg_32 = COPY $sgpr4; $m0 = S_MUL_I32 %1, 2; " +
				"%2:sreg_64 = S_MOVRELS_B64 %0.sub0_sub1, implicit $m0, implicit %0; S_ENDPGM 0, implicit %2",
			[]string{"S_MUL_I32 %1, 2 -> COPY %1"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			judgePair(t, "gfx900", machineFunction(c.before), c.after, machineFunction, c.edits)
		})
	}
}

func TestJudgeSaysWhyNot(t *testing.T) {
	const shader = "define amdgpu_vs float @f(float %%a) { %s }"
	for _, c := range []struct{ body, output, reason string }{
		{"ret float %a", listing("v_frobnicate v0"), "v_frobnicate v0"},
		{`%r = call float asm "v_mov_b32 $0, 0", "=v"() ret float %r`, listing("s_nop 0"), "inline assembly"},
		{"ret float poison", listing("s_nop 0"), "no result is defined"},
		{"ret float %a", "", "the output lacks the function"},
	} {
		v := judgeOne(t, "gfx900", fmt.Sprintf(shader, c.body), c.output)
		if v.Outcome != NotChecked || v.Reason != c.reason {
			t.Errorf("%s: %+v, want the reason %q", c.body, v, c.reason)
		}
	}
	if _, err := Judge(t.Context(), []string{"-mtriple=amdgcn"}, []byte("define what"), nil); err == nil {
		t.Error("no error for input that does not parse")
	}
}

func TestIndexingOfWideScalarElements(t *testing.T) {
	const source = `define amdgpu_ps i64 @f(<8 x i64> inreg %v, i64 inreg %x, i32 inreg %i, i32 inreg %j) {
  %w = insertelement <8 x i64> %v, i64 %x, i32 %i
  %r = extractelement <8 x i64> %w, i32 %j
  ret i64 %r
}`
	var out, errs strings.Builder
	status := LLC(t.Context(), []string{"-global-isel", "-mtriple=amdgcn", "-mcpu=gfx1010"}, ".",
		strings.NewReader(source), &out, &errs)
	if status != 0 {
		t.Fatal(errs.String())
	}
	v := judgeOne(t, "gfx1010", source, out.String())
	if v.Outcome != Agrees || !strings.Contains(out.String(), "s_movrels_b64") {
		t.Errorf("%+v for\n%s", v, out.String())
	}
}

func TestJudgeScalarArguments(t *testing.T) {
	const source = `define {i1, i32, i1} @f(i1 %x, i32 inreg %s, i1 inreg %y, i32 inreg %t,
    i32 inreg %u) "amdgpu-no-workgroup-id-y" {
  %sum = sub i32 %t, %u
  %chosen = select i1 %x, i32 %s, i32 %sum
  %a = insertvalue {i1, i32, i1} poison, i1 %y, 0
  %b = insertvalue {i1, i32, i1} %a, i32 %chosen, 1
  %c = insertvalue {i1, i32, i1} %b, i1 %x, 2
  ret {i1, i32, i1} %c
}`
	for _, cpu := range []string{"gfx900", "gfx1010", "gfx1200"} {
		for _, masks := range []string{"true", "false"} {
			args := []string{"-global-isel", "-mtriple=amdgcn", "-mcpu=" + cpu, "-amdgpu-i1-in-sgpr=" + masks}
			var out, errs strings.Builder
			if status := LLC(t.Context(), args, ".", strings.NewReader(source), &out, &errs); status != 0 {
				t.Fatal(errs.String())
			}
			v, err := Judge(t.Context(), args, []byte(source), []byte(out.String()))
			if err != nil || v[0].Outcome != Agrees {
				t.Errorf("%v: %+v, %v for\n%s", args, v, err, out.String())
			}
		}
	}
}
