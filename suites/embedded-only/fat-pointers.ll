; RUN: llc -global-isel -verify-machineinstrs -mtriple=amdgcn -mcpu=gfx1030 < %s | FileCheck %s

; llc 21 loses the offset of a select within one buffer, and cannot select a choice or a comparison of resources.

define ptr addrspace(7) @choose_offset(ptr addrspace(7) %p, i1 %c) {
; CHECK-LABEL: {{^}}choose_offset:
; CHECK: v_add_nc_u32_e32 [[MOVED:v[0-9]+]], 8, v4
; CHECK: v_cndmask_b32_e32 v4, [[MOVED]], v4, vcc_lo
; CHECK-NEXT: s_setpc_b64
  %q = getelementptr i8, ptr addrspace(7) %p, i32 8
  %s = select i1 %c, ptr addrspace(7) %p, ptr addrspace(7) %q
  ret ptr addrspace(7) %s
}

define ptr addrspace(7) @choose_buffer(ptr addrspace(7) %p, ptr addrspace(7) %q, i1 %c) {
; CHECK-LABEL: {{^}}choose_buffer:
; CHECK-DAG: v_cndmask_b32_e32 v0, v5, v0, vcc_lo
; CHECK-DAG: v_cndmask_b32_e32 v3, v8, v3, vcc_lo
; CHECK-DAG: v_cndmask_b32_e32 v4, v9, v4, vcc_lo
  %s = select i1 %c, ptr addrspace(7) %p, ptr addrspace(7) %q
  ret ptr addrspace(7) %s
}

define i1 @compare_with_null(ptr addrspace(7) %p) {
; CHECK-LABEL: {{^}}compare_with_null:
; CHECK-DAG: v_or_b32_e32 v0, v0, v2
; CHECK-DAG: v_or_b32_e32 v1, v1, v3
; CHECK-DAG: v_cmp_ne_u32_e64 [[OFFSET:s[0-9]+]], 0, v4
; CHECK-DAG: v_cmp_ne_u64_e32 vcc_lo, 0, v[0:1]
; CHECK: s_or_b32 {{s[0-9]+}}, vcc_lo, [[OFFSET]]
  %c = icmp ne ptr addrspace(7) %p, null
  ret i1 %c
}
