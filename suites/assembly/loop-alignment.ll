; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -global-isel -verify-machineinstrs < %s | FileCheck %s

; A loop of two or three cache lines starts on one, and a loop of three changes the prefetch mode while it runs.

define void @one_line(ptr addrspace(3) %p, i32 %v) {
; CHECK-LABEL: {{^}}one_line:
; CHECK-NOT: .p2align
; CHECK: s_cbranch_vccnz
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %v, ptr addrspace(3) %p
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 10
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @two_lines(ptr addrspace(3) %p, i32 %v) {
; CHECK-LABEL: {{^}}two_lines:
; CHECK-NOT: s_inst_prefetch
; CHECK: .p2align 6
; CHECK-NEXT: ; %loop
; CHECK-NOT: s_inst_prefetch
; CHECK: s_setpc_b64
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 10
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @three_lines(ptr addrspace(3) %p, i32 %v) {
; CHECK-LABEL: {{^}}three_lines:
; CHECK: s_inst_prefetch 0x1
; CHECK-NEXT: .p2align 6
; CHECK-NEXT: ; %loop
; CHECK: s_cbranch_vccnz
; CHECK: s_inst_prefetch 0x2
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  store volatile i32 %v, ptr addrspace(3) %p
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 10
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
