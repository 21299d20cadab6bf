; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; bfloat is computed as float and rounded to nearest even, with NaNs kept quiet. llc 21 cannot translate it.

define float @widen(bfloat %a) {
; CHECK-LABEL: {{^}}widen:
; CHECK: v_lshlrev_b32_e32 v0, 16, v0
; CHECK-NEXT: s_setpc_b64
  %r = fpext bfloat %a to float
  ret float %r
}

define bfloat @add(bfloat %a, bfloat %b) {
; CHECK-LABEL: {{^}}add:
; CHECK-DAG: v_lshlrev_b32_e32 v0, 16, v0
; CHECK-DAG: v_lshlrev_b32_e32 v1, 16, v1
; CHECK: v_add_f32_e32 [[SUM:v[0-9]+]], v0, v1
; CHECK-DAG: v_bfe_u32 [[ODD:v[0-9]+]], [[SUM]], 16, 1
; CHECK-DAG: 0x7fff
; CHECK-DAG: v_add3_u32 [[ROUNDED:v[0-9]+]], [[SUM]], [[ODD]]
; CHECK-DAG: v_or_b32_e32 [[QUIET:v[0-9]+]], 0x400000, [[SUM]]
; CHECK-DAG: v_cmp_u_f32_e32 vcc, [[SUM]], [[SUM]]
; CHECK: v_cndmask_b32_e32 v0, [[ROUNDED]], [[QUIET]], vcc
; CHECK-NEXT: v_lshrrev_b32_e32 v0, 16, v0
  %r = fadd bfloat %a, %b
  ret bfloat %r
}

define bfloat @negate(bfloat %a) {
; CHECK-LABEL: {{^}}negate:
; CHECK: v_xor_b32_e32 v0, 0x{{(ffff)?}}8000, v0
; CHECK-NEXT: s_setpc_b64
  %r = fneg bfloat %a
  ret bfloat %r
}
