; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; A loop with no exit, and one with two entries, which gets a single header that dispatches.

define void @endless(ptr addrspace(1) %p) {
; CHECK-LABEL: {{^}}endless:
; CHECK: [[LOOP:.LBB[0-9_]+]]: ; %loop
; CHECK: global_store_dword
; CHECK: s_{{branch|cbranch_scc1}} [[LOOP]]
entry:
  br label %loop
loop:
  store volatile i32 1, ptr addrspace(1) %p
  br label %loop
}

define i32 @irreducible(i32 %x) {
; CHECK-LABEL: {{^}}irreducible:
; CHECK: s_andn2_b64 exec, exec, [[DONE:s\[[0-9:]+\]]]
; CHECK-NEXT: s_cbranch_execz [[EXIT:.LBB[0-9_]+]]
; CHECK-NEXT: ; %irr.guard
; CHECK: v_add_u32_e32 v0, 5, v1
; CHECK: v_add_u32_e32 v1, 3, v0
; CHECK: [[EXIT]]:
; CHECK-NEXT: s_or_b64 exec, exec, [[DONE]]
entry:
  %start = and i32 %x, 15
  %low = icmp ult i32 %start, 8
  br i1 %low, label %left, label %right
left:
  %l = phi i32 [ %start, %entry ], [ %r.next, %right ]
  %l.next = add i32 %l, 3
  br label %right
right:
  %r = phi i32 [ %start, %entry ], [ %l.next, %left ]
  %r.next = add i32 %r, 5
  %more = icmp ult i32 %r.next, 40
  br i1 %more, label %left, label %exit
exit:
  ret i32 %r.next
}
