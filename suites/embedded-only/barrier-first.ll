; RUN: llc -global-isel -verify-machineinstrs -mtriple=amdgcn -mcpu=gfx1200 < %s | FileCheck %s

; The answer comes back as a scalar load does. llc 21 reads scc without waiting for it.

define amdgpu_cs i32 @first_to_arrive(i32 inreg %n) {
; CHECK-LABEL: {{^}}first_to_arrive:
; CHECK: s_cmp_eq_u32 0, 0
; CHECK-NEXT: s_barrier_signal_isfirst -1
; CHECK-NEXT: s_wait_kmcnt 0x0
; CHECK-NEXT: s_cselect_b32
  %first = call i1 @llvm.amdgcn.s.barrier.signal.isfirst(i32 -1)
  %r = select i1 %first, i32 %n, i32 9
  ret i32 %r
}
