; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; One lane does an atomic on a uniform address for the whole wave.

define amdgpu_kernel void @uniform_value(ptr addrspace(1) %p) {
; CHECK-LABEL: uniform_value:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_mov_b64 s[0:1], exec
; CHECK-NEXT:    v_mbcnt_lo_u32_b32 v0, s0, 0
; CHECK-NEXT:    v_mbcnt_hi_u32_b32 v0, s1, v0
; CHECK-NEXT:    v_cmp_eq_u32_e32 vcc, 0, v0
; CHECK-NEXT:    s_and_saveexec_b64 s[2:3], vcc
; CHECK-NEXT:    s_cbranch_execz .LBB0_2
; CHECK-NEXT:  ; %bb.1:
; CHECK-NEXT:    s_load_dwordx2 s[2:3], s[8:9], 0x0
; CHECK-NEXT:    s_bcnt1_i32_b64 s0, s[0:1]
; CHECK-NEXT:    s_mul_i32 s0, s0, 5
; CHECK-NEXT:    v_mov_b32_e32 v0, s0
; CHECK-NEXT:    v_mov_b32_e32 v1, 0
; CHECK-NEXT:    s_waitcnt lgkmcnt(0)
; CHECK-NEXT:    global_atomic_add v1, v0, s[2:3]
; CHECK-NEXT:  .LBB0_2:
; CHECK-NEXT:    s_endpgm
  %old = atomicrmw add ptr addrspace(1) %p, i32 5 syncscope("agent") monotonic
  ret void
}

define amdgpu_kernel void @divergent_value(ptr addrspace(1) %p) {
; CHECK-LABEL: {{^}}divergent_value:
; CHECK: ; %ComputeLoop
; CHECK: v_readlane_b32 [[VALUE:s[0-9]+]], v0,
; CHECK: v_add_u32_e32 [[SUM:v[0-9]+]], [[VALUE]], [[SUM]]
; CHECK-NEXT: s_cbranch_vccnz
; CHECK: v_cmp_eq_u32_e32 vcc, 0,
; CHECK-NEXT: s_and_saveexec_b64
; CHECK: global_atomic_add v{{[0-9]+}}, [[SUM]],
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %p, i32 %id syncscope("agent") monotonic
  ret void
}
