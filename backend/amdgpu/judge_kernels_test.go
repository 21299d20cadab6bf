package amdgpu

import (
	"regexp"
	"strings"
	"testing"
)

// compiledPair has the embedded backend compile a module, checks that its first function agrees, and that each edit of
// the assembly, "pattern -> replacement => part of the report", makes it differ.
func compiledPair(t *testing.T, cpu, source string, edits ...string) {
	t.Helper()
	args := []string{"-global-isel", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=" + cpu}
	var out, errs strings.Builder
	if status := LLC(t.Context(), args, ".", strings.NewReader(source), &out, &errs); status != 0 {
		t.Fatal(errs.String())
	}
	judge := func(output string) Verdict {
		verdicts, err := JudgeOptions{Rounds: 9}.Judge(t.Context(), args, []byte(source), []byte(output))
		if err != nil {
			t.Fatal(err)
		}
		return verdicts[0]
	}
	if v := judge(out.String()); v.Outcome != Agrees {
		t.Fatalf("the right code: %+v\n%s", v, &out)
	}
	for _, edit := range edits {
		change, report, _ := strings.Cut(edit, " => ")
		pattern, replacement, _ := strings.Cut(change, " -> ")
		v := judge(regexp.MustCompile(pattern).ReplaceAllString(out.String(), replacement))
		if v.Outcome != Differs || !strings.Contains(v.Inputs+v.After, report) {
			t.Errorf("with %s: %+v", edit, v)
		}
	}
}

const exchange = `
@a = internal addrspace(3) global [256 x i32] poison
@b = internal addrspace(3) global [256 x i32] poison
define amdgpu_kernel void @f(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,256" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %g = call i32 @llvm.amdgcn.workgroup.id.y()
  %pa = getelementptr i32, ptr addrspace(3) @a, i32 %t
  %pb = getelementptr i32, ptr addrspace(3) @b, i32 %t
  store i32 %t, ptr addrspace(3) %pa
  store i32 %g, ptr addrspace(3) %pb
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %n = xor i32 %t, 65
  %other = getelementptr i32, ptr addrspace(3) @a, i32 %n
  %v = load i32, ptr addrspace(3) %other
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %t
  store i32 %v, ptr addrspace(1) %q
  ret void
}`

func TestJudgeWorkgroups(t *testing.T) {
	compiledPair(t, "gfx900", exchange,
		`s_barrier -> s_nop 0 => barriers`,
		`(?s)(ds_write.*?)(s_barrier) -> $2`+"\n"+`$1 => wrong in`,
		`(; %bb.0:) -> s_and_b64 exec, exec, 15 => lanes 4-63 of wave 0`,
		`group_segment_fixed_size \d+ -> group_segment_fixed_size 1024 => beyond what the descriptor`,
		`next_free_vgpr .* -> next_free_vgpr 1 => vector registers`,
		`next_free_sgpr .* -> next_free_sgpr 2 => scalar registers`,
		`kernarg_size \d+ -> kernarg_size 4 => bytes for arguments`,
		`workgroup_id_y 1 -> workgroup_id_y 0 => no part of local memory`)
	compiledPair(t, "gfx1200", exchange,
		`s_barrier_signal -1 -> s_nop 0 => has not signalled`,
		`s_wait_\w*dscnt 0x0 -> s_nop 0 => store in flight`,
		`wavefront_size32 1 -> wavefront_size32 0 => waves of 32`)
}

func TestJudgeCalls(t *testing.T) {
	const source = `
@table = internal addrspace(4) constant [4 x i32] [i32 5, i32 7, i32 11, i32 13]
define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %n) {
  %v = call i32 @lookup(i32 %n)
  %w = call i32 @outside(i32 %v, i32 77)
  %sum = add i32 %v, %w
  store i32 %sum, ptr addrspace(1) %p
  call void @last()
  ret void
}
define internal i32 @lookup(i32 %n) noinline {
  %i = and i32 %n, 3
  %slot = alloca i32, addrspace(5)
  store volatile i32 %i, ptr addrspace(5) %slot
  %j = load volatile i32, ptr addrspace(5) %slot
  %at = getelementptr i32, ptr addrspace(4) @table, i32 %j
  %v = load i32, ptr addrspace(4) %at
  ret i32 %v
}
declare i32 @outside(i32, i32)
declare void @last()`
	compiledPair(t, "gfx900", source,
		`\.long\t.* -> .long 12 => @outside`,
		`0x4d -> 0x4e => where the IR goes on with @outside`,
		`last@ -> outside@ => where the IR goes on with @last`,
		`v4[01] -> v20 => wrong in`,
		`table@rel32@lo\+4 -> table@rel32@lo+8 => @outside`,
		`s_add_u32 s0, s0, s\d+ -> s_nop 0 => does not point to it`)
}

func TestJudgePassesFatPointers(t *testing.T) {
	compiledPair(t, "gfx900", `
define i160 @f(ptr addrspace(7) %p) {
  %r = ptrtoint ptr addrspace(7) %p to i160
  ret i160 %r
}`, `, v4\b -> , v3 => wrong in`)
}

func TestJudgeRaisesNoFalseAlarm(t *testing.T) {
	compiledPair(t, "gfx900", `
define <2 x i128> @f(<2 x i128> %a, <2 x i128> %b) {
  %r = udiv <2 x i128> %a, %b
  ret <2 x i128> %r
}`)
	compiledPair(t, "gfx900", `
define half @f(half %a) {
  %sine = call half @llvm.amdgcn.sin.f16(half %a)
  %r = fneg half %sine
  ret half %r
}`)
}

func TestJudgeMeetsComparedConstants(t *testing.T) {
	compiledPair(t, "gfx900", `
define i32 @f(i32 %a) {
  %rare = icmp eq i32 %a, 123456
  %r = select i1 %rare, i32 7, i32 %a
  ret i32 %r
}`, `v0, 7, -> v0, 8, => wrong in`, `0x1e240 -> 0x1e241 => wrong in`)
}

func TestJudgeSpoilsClobberedRegisters(t *testing.T) {
	for _, text := range []string{"", "; clobber"} {
		compiledPair(t, "gfx900", `
define i32 @f(i32 %a) {
  call void asm sideeffect "`+text+`", "~{v0},~{v[1:2]}"()
  ret i32 %a
}`, `v3 -> v2 => wrong in`)
	}
}

// Each right listing here is what llc 21.1.8 prints, or follows it.
func TestJudgeMachineRules(t *testing.T) {
	const enter, leave = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); ", "; s_setpc_b64 s[30:31]"
	const enter12 = "s_wait_loadcnt_dscnt 0x0; s_wait_samplecnt 0x0; s_wait_bvhcnt 0x0; s_wait_kmcnt 0x0; "
	for _, c := range []struct {
		name, cpu, ir, code string
		edits               []string
	}{
		{"mnemonics are read independently", "gfx1200",
			"define i32 @f(i32 %a) { %r = call i32 @llvm.ctlz.i32(i32 %a, i1 true) ret i32 %r }",
			enter12 + "v_clz_i32_u32_e32 v0, v0" + leave, []string{"clz_i32_u32 -> ctz_i32_b32"}},
		{"addition on GFX6 has a carry", "tahiti", "define i32 @f(i32 %a, i32 %b) { %r = add i32 %a, %b ret i32 %r }",
			enter + "v_add_i32_e32 v0, vcc, v0, v1" + leave, []string{"add -> sub", "v0, v1 -> v0, s4"}},
		{"omod does nothing in IEEE mode", "gfx900",
			"define float @f(float %a, float %b) { %s = fadd float %a, %b %r = fmul float %s, 2.0 ret float %r }",
			enter + "v_add_f32_e32 v0, v0, v1; v_add_f32_e32 v0, v0, v0" + leave,
			[]string{"_e32 v0, v0, v1; v_add_f32_e32 v0, v0, v0 -> _e64 v0, v0, v1 mul:2"}},
		{"a half load with error correction", "gfx90a",
			"define <2 x i16> @f(<2 x i16> %v, ptr addrspace(3) %p) { %x = load i16, ptr addrspace(3) %p " +
				"%r = insertelement <2 x i16> %v, i16 %x, i32 1 ret <2 x i16> %r }",
			enter +
				"ds_read_u16 v1, v1; s_waitcnt lgkmcnt(0); v_and_b32_e32 v0, 0xffff, v0; v_lshl_or_b32 v0, v1, 16, v0" +
				leave,
			[]string{"ds_read_u16 v1, v1; s_waitcnt lgkmcnt(0); v_and_b32_e32 v0, 0xffff, v0; v_lshl_or_b32 " +
				"v0, v1, 16, v0" +
				" -> ds_read_u16_d16_hi v0, v1; s_waitcnt lgkmcnt(0)"}},
		{"indexing writes m0", "gfx900", "define i32 @f(i32 inreg %a) { ret i32 %a }",
			enter + "s_mov_b32 m0, s16; s_nop 0; v_mov_b32_e32 v0, m0" + leave,
			[]string{"s_nop 0 -> s_set_gpr_idx_on 0, gpr_idx(SRC0); s_set_gpr_idx_off"}},
		{"offsets must fit", "gfx1010",
			"define i32 @f(ptr addrspace(1) %p) { %g = getelementptr i8, ptr addrspace(1) %p, i64 2048 " +
				"%x = load i32, ptr addrspace(1) %g ret i32 %x }",
			enter + "v_add_co_u32 v0, vcc_lo, 4, v0; v_add_co_ci_u32_e32 v1, vcc_lo, 0, v1, vcc_lo; " +
				"global_load_dword v0, v[0:1], off offset:2044; s_waitcnt vmcnt(0)" + leave,
			[]string{"4, v0; v_add_co_ci_u32_e32 v1, vcc_lo, 0, v1, vcc_lo; global_load_dword v0, v[0:1], " +
				"off offset:2044" +
				" -> 0, v0; global_load_dword v0, v[0:1], off offset:2048"}},
		{"a flat base must be in its aperture", "gfx900",
			"@v = addrspace(3) global i32 poison\n" +
				"define amdgpu_kernel void @f() { store i32 5, ptr addrspace(3) @v ret void }",
			"s_mov_b64 s[0:1], src_shared_base; s_add_u32 s0, s0, 0; s_addc_u32 s1, s1, 0; v_mov_b32_e32 v0, s0; " +
				"v_mov_b32_e32 v1, s1; v_mov_b32_e32 v2, 5; flat_store_dword v[0:1], v2; s_endpgm",
			[]string{"s0, 0; s_addc_u32 s1, s1, 0; v_mov_b32_e32 v0, s0; v_mov_b32_e32 v1, s1; v_mov_b32_e32 v2, 5; " +
				"flat_store_dword v[0:1], v2 -> s0, -4; s_addc_u32 s1, s1, -1; v_mov_b32_e32 v0, s0; " +
				"v_mov_b32_e32 v1, s1; " +
				"v_mov_b32_e32 v2, 5; flat_store_dword v[0:1], v2 offset:4"}},
		{"loads of GFX12 write in any order", "gfx1200",
			"define i32 @f(ptr addrspace(1) %p) { %x = load i32, ptr addrspace(1) %p ret i32 %x }",
			enter12 +
				"global_load_b32 v2, v[0:1], off offset:4; s_wait_loadcnt 0x0; global_load_b32 v2, v[0:1], off; " +
				"s_wait_loadcnt 0x0; v_mov_b32_e32 v0, v2" + leave,
			[]string{"s_wait_loadcnt 0x0 -> s_nop 0"}},
		{"a negative base", "gfx900",
			"define float @f(float %x) { %r = call float @llvm.pow.f32(float %x, float 3.0) ret float %r }",
			enter + "v_mul_f32_e32 v1, v0, v0; v_mul_f32_e32 v0, v0, v1" + leave,
			[]string{"v_mul_f32_e32 v1, v0, v0; v_mul_f32_e32 v0, v0, v1 -> " +
				"v_log_f32_e32 v0, v0; v_mul_f32_e32 v0, 0x40400000, v0; v_exp_f32_e32 v0, v0"}},
		{"rounding twice", "gfx900",
			"define float @f(double %d) { %h = fptrunc double %d to float ret float %h }",
			enter + "v_cvt_f32_f64_e32 v0, v[0:1]" + leave, []string{"v_cvt -> v_and_b32_e32 v0, -2, v0; v_cvt"}},
		{"lanes that are off are the caller's", "gfx900", "define i32 @f(i32 %a) { ret i32 %a }",
			enter + "s_nop 0" + leave, []string{"s_nop 0 -> v_writelane_b32 v5, s4, 1"}},
		{"DPP", "gfx900",
			"define i32 @f(i32 %a) { %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %a, i32 273, i32 " +
				"15, i32 15, " +
				"i1 true) %r = add i32 %m, %a ret i32 %r }",
			enter + "v_add_u32_dpp v0, v0, v0 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1" + leave,
			[]string{"row_shr -> row_shl", "row_shr -> row_ror", "row_mask:0xf -> row_mask:0x7", "shr:1 -> shr:2"}},
		{"permutes", "gfx900",
			"define i32 @f(i32 %a, i32 %b) { %m = call i32 @llvm.amdgcn.ds.bpermute(i32 %a, i32 %b) " +
				"%r = call i32 @llvm.amdgcn.ds.swizzle(i32 %m, i32 1055) ret i32 %r }",
			enter + "ds_bpermute_b32 v0, v0, v1; s_waitcnt lgkmcnt(0); ds_swizzle_b32 v0, v0 offset:swizzle(SWAP,1); " +
				"s_waitcnt lgkmcnt(0)" + leave,
			[]string{
				"bpermute -> permute", "SWAP,1 -> REVERSE,4", "SWAP,1 -> QUAD_PERM,1,0,2,3",
				"v1; s_waitcnt lgkmcnt(0) -> v1",
			}},
		{"images", "gfx1010",
			"define amdgpu_ps float @f(<8 x i32> inreg %r, <4 x i32> inreg %s, half %u, half %v) { " +
				"%t = call float @llvm.amdgcn.image.sample.2d.f32.f16(i32 2, half %u, half %v, <8 x i32> %r, " +
				"<4 x i32> %s, i1 false, i32 0, i32 0) ret float %t }",
			"v_perm_b32 v0, v1, v0, 0x5040100; image_sample v0, v0, s[0:7], s[8:11] dmask:0x2 " +
				"dim:SQ_RSRC_IMG_2D a16; " +
				"s_waitcnt vmcnt(0)",
			[]string{"0x2 -> 0x1", "_2D -> _CUBE", "v1, v0 -> v0, v1", "s[8:11] -> s[4:7]", "vmcnt -> lgkmcnt"}},
		{"formatted stores and exports", "gfx1010",
			"define amdgpu_vs void @f(<4 x i32> inreg %r, float %a, i32 %i) { " +
				"call void @llvm.amdgcn.struct.buffer.store.format.f32(float %a, <4 x i32> %r, i32 %i, i32 8, " +
				"i32 0, i32 0) " +
				"call void @llvm.amdgcn.exp.f32(i32 12, i32 1, float %a, float poison, float poison, float poison, " +
				"i1 true, i1 false) ret void }",
			"buffer_store_format_x v0, v1, s[0:3], 0 idxen offset:8; exp pos0 v0, off, off, off done; s_endpgm",
			[]string{":8 -> :4", "pos0 -> pos1", " done -> ", "exp pos0 v0, off, off, off done -> s_nop 0"}},
		{"a buffer's range", "gfx1010",
			"define amdgpu_vs float @f(ptr addrspace(8) inreg %r, i32 %o) { " +
				"%v = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %r, i32 %o, i32 0, i32 " +
				"0) ret float %v }",
			"s_nop 0; buffer_load_dword v0, v0, s[0:3], 0 offen; s_waitcnt vmcnt(0)",
			[]string{"s_nop 0 -> s_mov_b32 s2, -1"}},
		{"matrices", "gfx1200",
			"define amdgpu_vs <4 x float> @f(<4 x i32> %x, <4 x i32> %y) { %a = bitcast <4 x i32> %x to <8 x half> " +
				"%b = bitcast <4 x i32> %y to <8 x half> %n = fneg <8 x half> %a " +
				"%p = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.v8f16.v8f16(<8 x half> %n, <8 x half> %b, " +
				"<8 x half> zeroinitializer, i1 false) %r = bitcast <8 x half> %p to <4 x float> ret <4 x float> %r }",
			"v_wmma_f16_16x16x16_f16 v[0:3], v[0:3], v[4:7], 0 neg_lo:[1,0,0] neg_hi:[1,0,0]",
			[]string{" neg_hi:[1,0,0] -> ", "0 neg -> 1.0 neg", "f16_16x16x16_f16 -> bf16_16x16x16_bf16"}},
		{"comments as inline assembly", "gfx900",
			`define void @f() { %v = call i32 asm "; def $0", "=v"() %w = add i32 %v, 1 ` +
				`call void asm sideeffect "; use $0", "v"(i32 %w) ret void }`,
			enter + ";;#ASMSTART\n;\tdef v0\n;;#ASMEND\nv_add_u32_e32 v1, 1, v0\n;;#ASMSTART\n;\tuse v1\n;;#ASMEND" +
				leave,
			[]string{"use v1 -> use v0"}},
		{"a store to a poison pointer", "gfx900",
			"define void @f(i32 %a) { %b = add i32 %a, 9 store i32 %b, ptr addrspace(1) poison ret void }",
			enter + "v_add_u32_e32 v0, 9, v0; global_store_dword v[0:1], v0, off; s_waitcnt vmcnt(0)" + leave,
			[]string{"9 -> 8"}},
		{"an argument by value", "gfx900",
			"define i32 @f(ptr addrspace(5) byval([2 x i32]) %p) { %q = getelementptr i32, ptr " +
				"addrspace(5) %p, i32 1 " +
				"%v = load i32, ptr addrspace(5) %q ret i32 %v }",
			enter + "buffer_load_dword v0, off, s[0:3], s32 offset:4; s_waitcnt vmcnt(0)" + leave,
			[]string{":4 -> :0"}},
	} {
		wrap := func(code string) string { return strings.ReplaceAll(listing(code), ";\t", "; ") }
		t.Run(c.name, func(t *testing.T) { judgePair(t, c.cpu, c.ir, c.code, wrap, c.edits) })
	}
}

func TestJudgeReadsAnyRelease(t *testing.T) {
	before := machineFunction("%0:_(s32) = COPY $vgpr0; $vgpr1 = COPY %0")
	after := strings.Replace(before, "body:", "hasEHCatchret: false\nframeInfo:\n  novelty: 1\nbody:", 1)
	if v := judgeOne(t, "gfx900", before, after); v.Outcome != Agrees {
		t.Errorf("with unknown keys: %+v", v)
	}
	args := []string{"-mtriple=amdgcn", "-stop-after", "amdgpu-isel"}
	verdicts, err := Judge(t.Context(), args, []byte("define i32 @f() { ret i32 1 }"), []byte(before))
	if err != nil || verdicts[0].Outcome != NotChecked {
		t.Errorf("straight after SelectionDAG: %+v, %v", verdicts, err)
	}
}

// The compiler and the judge must read a command and its input alike.
func TestJudgeReadsAsTheCompilerDoes(t *testing.T) {
	const source = "; comment\rdefine i1 @f(i1 %a, i1 %b) {\r%r = xor i1 %a, %b\rret i1 %r\r}"
	args := []string{
		"-global-isel", "-mtriple=amdgcn", "-mcpu=gfx900", "-amdgpu-i1-in-sgpr=True", "-print-before=legalizer",
	}
	var out, errs strings.Builder
	status := LLC(t.Context(), args, ".", strings.NewReader(source), &out, &errs)
	verdicts, err := Judge(t.Context(), args, []byte(source), []byte(out.String()))
	if status != 0 || err != nil || len(verdicts) != 1 || verdicts[0].Outcome != Agrees {
		t.Errorf("got %d, %+v, %v", status, verdicts, err)
	}
	if strings.Count(errs.String(), "IR Dump") != 1 || !strings.Contains(errs.String(), "IR Dump Before legalizer") {
		t.Errorf("-print-before gives\n%s", &errs)
	}
}
