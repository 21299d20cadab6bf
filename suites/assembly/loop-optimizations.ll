; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; What does not change leaves the loop, and an address advances by its stride with no multiplication.

define void @invariant(ptr addrspace(3) %p, i32 %a, i32 %b) {
; CHECK-LABEL: invariant:
; CHECK:       ; %bb.0: ; %entry
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_mul_lo_u32 v1, v1, v2
; CHECK-NEXT:    s_mov_b32 s4, 0
; CHECK-NEXT:    v_mov_b32_e32 v2, s4
; CHECK-NEXT:  .LBB0_1: ; %loop
; CHECK-NEXT:    ; =>This Inner Loop Header: Depth=1
; CHECK-NEXT:    v_xor_b32_e32 v3, v1, v2
; CHECK-NEXT:    v_add_u32_e32 v2, 1, v2
; CHECK-NEXT:    v_cmp_ne_u32_e32 vcc, 10, v2
; CHECK-NEXT:    ds_write_b32 v0, v3
; CHECK-NEXT:    s_cbranch_vccnz .LBB0_1
; CHECK-NEXT:  ; %bb.2: ; %exit
; CHECK-NEXT:    s_waitcnt lgkmcnt(0)
; CHECK-NEXT:    s_setpc_b64 s[30:31]
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %product = mul i32 %a, %b
  %value = xor i32 %product, %i
  store volatile i32 %value, ptr addrspace(3) %p
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 10
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @strided(ptr addrspace(3) %p, i32 %v) {
; CHECK-LABEL: {{^}}strided:
; CHECK-NOT: v_{{mul|mad}}
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK-NOT: v_{{mul|mad}}
; CHECK: v_add_u32_e32 [[AT:v[0-9]+]], 12, [[AT]]
; CHECK-NOT: v_{{mul|mad}}
; CHECK: s_cbranch_vccnz [[LOOP]]
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr [3 x i32], ptr addrspace(3) %p, i32 %i
  store i32 %v, ptr addrspace(3) %at
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 10
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A counter that stays positive is shifted without an unsigned wrap, so the address gets a phi.
; CHECK-LABEL: shifted_counter:
; CHECK: Inner Loop Header
; CHECK-NOT: v_lshl
; CHECK: v_add_co_u32_e32 {{v[0-9]+}}, vcc, 0x80,
; CHECK-NOT: v_lshl
; CHECK: s_cbranch
define float @shifted_counter(ptr addrspace(1) %p, i32 %lane, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %row = shl nsw i32 %i, 5
  %index = add nuw i32 %row, %lane
  %wide = zext i32 %index to i64
  %at = getelementptr inbounds float, ptr addrspace(1) %p, i64 %wide
  %x = load float, ptr addrspace(1) %at
  %more = fadd float %sum, %x
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret float %more
}
