; RUN: llc %{subtarget} -global-isel -new-reg-bank-select -verify-machineinstrs < %s | FileCheck %s

; What the vector ALU computes is read back only if something needs it in a scalar register.

; CHECK-LABEL: stays_in_lanes:
; CHECK-NOT: v_readfirstlane
; CHECK: cndmask_b32
; CHECK-NOT: v_readfirstlane
; CHECK: s_endpgm
define amdgpu_kernel void @stays_in_lanes(ptr addrspace(1) %out, double %x, double %y) {
  %product = fmul double %x, %y
  %less = fcmp olt double %product, %y
  %chosen = select i1 %less, double %product, double %x
  store double %chosen, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: read_back_for_an_address:
; CHECK: v_readfirstlane_b32 [[INDEX:s[0-9]+]]
; CHECK: s_and_b32 s{{[0-9]+}}, [[INDEX]], 15
; CHECK: s_load_
define amdgpu_kernel void @read_back_for_an_address(ptr addrspace(1) %out, ptr addrspace(4) %table, double %x) {
  %index = fptoui double %x to i32
  %low = and i32 %index, 15
  %at = getelementptr i32, ptr addrspace(4) %table, i32 %low
  %entry = load i32, ptr addrspace(4) %at
  store i32 %entry, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: sum_in_a_uniform_loop:
; CHECK-NOT: v_readfirstlane
; CHECK: s_cbranch_scc
; CHECK-NOT: v_readfirstlane
; CHECK: s_endpgm
define amdgpu_kernel void @sum_in_a_uniform_loop(ptr addrspace(1) %out, double %x, i32 %n) {
entry:
  %rounds = and i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %more, %loop ]
  %more = fadd double %sum, %x
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %rounds
  br i1 %again, label %loop, label %exit
exit:
  store double %more, ptr addrspace(1) %out
  ret void
}
