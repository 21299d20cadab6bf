; RUN: llc -mtriple=amdgcn--amdpal -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; A switch becomes a tree of comparisons, on SCC or on lane masks.

define amdgpu_ps void @uniform(i32 inreg %x, ptr addrspace(1) %p) {
; CHECK-LABEL: {{^}}uniform:
; CHECK: s_cmp_lt_i32 s0, 7
; CHECK: s_cbranch_scc1
; CHECK: s_cmp_eq_u32 s0, 7
; CHECK-NEXT: s_cbranch_scc0
; CHECK: v_mov_b32_e32 v2, 20
; CHECK: s_cmp_lg_u32 s0, 1
; CHECK-NEXT: s_cbranch_scc1
; CHECK: v_mov_b32_e32 v2, 10
entry:
  switch i32 %x, label %exit [
    i32 1, label %one
    i32 7, label %seven
  ]
one:
  store volatile i32 10, ptr addrspace(1) %p
  br label %exit
seven:
  store volatile i32 20, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

define amdgpu_ps void @divergent(i32 %x, ptr addrspace(1) %p) {
; CHECK-LABEL: {{^}}divergent:
; CHECK: v_cmp_le_i32_e32 vcc, 7, v0
; CHECK-NEXT: s_and_saveexec_b64
; CHECK: v_cmp_eq_u32_e32 vcc, 7, v0
; CHECK-NEXT: s_and_saveexec_b64
; CHECK: v_mov_b32_e32 v0, 20
; CHECK: s_andn2_saveexec_b64
; CHECK: v_cmp_eq_u32_e32 vcc, 1, v0
; CHECK-NEXT: s_and_saveexec_b64
; CHECK: v_mov_b32_e32 v0, 10
entry:
  switch i32 %x, label %exit [
    i32 1, label %one
    i32 7, label %seven
  ]
one:
  store volatile i32 10, ptr addrspace(1) %p
  br label %exit
seven:
  store volatile i32 20, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}
