; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; scmp and ucmp give -1, 0 or 1. llc 21 cannot legalize them.

define i32 @scmp_i32(i32 %a, i32 %b) {
; CHECK-LABEL: {{^}}scmp_i32:
; CHECK: v_cmp_gt_i32_e32 vcc, v0, v1
; CHECK-NEXT: v_cndmask_b32_e64 [[ABOVE:v[0-9]+]], 0, 1, vcc
; CHECK-NEXT: v_cmp_lt_i32_e32 vcc, v0, v1
; CHECK-NEXT: v_cndmask_b32_e64 v0, [[ABOVE]], -1, vcc
  %r = call i32 @llvm.scmp.i32.i32(i32 %a, i32 %b)
  ret i32 %r
}

define i32 @ucmp_i32(i32 %a, i32 %b) {
; CHECK-LABEL: {{^}}ucmp_i32:
; CHECK: v_cmp_gt_u32_e32 vcc, v0, v1
; CHECK-NEXT: v_cndmask_b32_e64 [[ABOVE:v[0-9]+]], 0, 1, vcc
; CHECK-NEXT: v_cmp_lt_u32_e32 vcc, v0, v1
; CHECK-NEXT: v_cndmask_b32_e64 v0, [[ABOVE]], -1, vcc
  %r = call i32 @llvm.ucmp.i32.i32(i32 %a, i32 %b)
  ret i32 %r
}

define i32 @scmp_i64(i64 %a, i64 %b) {
; CHECK-LABEL: {{^}}scmp_i64:
; CHECK: v_cmp_gt_i64_e32 vcc, v[0:1], v[2:3]
; CHECK-NEXT: v_cndmask_b32_e64 [[ABOVE:v[0-9]+]], 0, 1, vcc
; CHECK-NEXT: v_cmp_lt_i64_e32 vcc, v[0:1], v[2:3]
; CHECK-NEXT: v_cndmask_b32_e64 v0, [[ABOVE]], -1, vcc
  %r = call i32 @llvm.scmp.i32.i64(i64 %a, i64 %b)
  ret i32 %r
}
