; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; Division of words refines a reciprocal. Operands that fit in 24 bits are divided as floats.

define i32 @udiv(i32 %a, i32 %b) {
; CHECK-LABEL: udiv:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_cvt_f32_u32_e32 v2, v1
; CHECK-NEXT:    v_rcp_f32_e32 v2, v2
; CHECK-NEXT:    v_mul_f32_e32 v2, 0x4f7ffffe, v2
; CHECK-NEXT:    v_cvt_u32_f32_e32 v4, v2
; CHECK-NEXT:    v_sub_u32_e32 v2, 0, v1
; CHECK-NEXT:    v_mul_lo_u32 v2, v2, v4
; CHECK-NEXT:    v_mad_u64_u32 v[2:3], s[4:5], v4, v2, 0
; CHECK-NEXT:    v_add_u32_e32 v2, v4, v3
; CHECK-NEXT:    v_mad_u64_u32 v[2:3], s[4:5], v0, v2, 0
; CHECK-NEXT:    v_mul_lo_u32 v2, v3, v1
; CHECK-NEXT:    v_add_u32_e32 v4, 1, v3
; CHECK-NEXT:    v_sub_u32_e32 v0, v0, v2
; CHECK-NEXT:    v_cmp_ge_u32_e32 vcc, v0, v1
; CHECK-NEXT:    v_cndmask_b32_e32 v2, v3, v4, vcc
; CHECK-NEXT:    v_sub_u32_e32 v3, v0, v1
; CHECK-NEXT:    v_cndmask_b32_e32 v0, v0, v3, vcc
; CHECK-NEXT:    v_add_u32_e32 v3, 1, v2
; CHECK-NEXT:    v_cmp_ge_u32_e32 vcc, v0, v1
; CHECK-NEXT:    v_cndmask_b32_e32 v0, v2, v3, vcc
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %r = udiv i32 %a, %b
  ret i32 %r
}

define i32 @srem(i32 %a, i32 %b) {
  %r = srem i32 %a, %b
  ret i32 %r
}

define i32 @udiv_narrow(i32 %a, i32 %b) {
; CHECK-LABEL: {{^}}udiv_narrow:
; CHECK-COUNT-2: v_cvt_f32_u32
; CHECK-NEXT: v_rcp_f32
; CHECK-NEXT: v_mul_f32
; CHECK-NEXT: v_trunc_f32
; CHECK-NEXT: v_cvt_u32_f32
; CHECK-NEXT: v_mad_f32
; CHECK-NEXT: v_cmp_ge_f32
; CHECK-NOT: v_mul_hi_u32
; CHECK: v_and_b32_e32 v0, 0xffff, v0
  %x = lshr i32 %a, 16
  %y = lshr i32 %b, 16
  %r = udiv i32 %x, %y
  ret i32 %r
}
