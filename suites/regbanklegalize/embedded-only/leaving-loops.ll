; RUN: llc %{subtarget} -global-isel -new-reg-bank-select -verify-machineinstrs < %s | FileCheck %s

; After a loop that lanes leave at different times, nothing may read a scalar register of the loop.

; CHECK-LABEL: halves_of_a_sum:
; CHECK: s_cbranch_execnz
; CHECK-COUNT-2: v_xor_b32_e32 v{{[0-9]+}}, v{{[0-9]+}}, v
define i32 @halves_of_a_sum(i32 %n, i64 %x) {
entry:
  %rounds = and i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = phi i64 [ 4294967295, %entry ], [ %sum, %loop ]
  %sum = add i64 %wide, 1
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %rounds
  br i1 %again, label %loop, label %exit
exit:
  %mixed = xor i64 %sum, %x
  %bits = call i64 @llvm.ctpop.i64(i64 %mixed)
  %r = trunc i64 %bits to i32
  ret i32 %r
}

; CHECK-LABEL: base_and_offset:
; CHECK: s_cbranch_execnz
; CHECK: global_load_{{dword|b32}} v0, v[{{[0-9:]+}}], off
define i32 @base_and_offset(ptr addrspace(1) inreg %base, i32 %x, i32 %n) {
entry:
  %rounds = and i32 %n, 3
  %bytes = and i32 %x, 12
  %offset = zext i32 %bytes to i64
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = phi ptr addrspace(1) [ %base, %entry ], [ %below, %loop ]
  %next = add i32 %i, 1
  %below = getelementptr i8, ptr addrspace(1) %row, i64 64
  %at = getelementptr i8, ptr addrspace(1) %row, i64 %offset
  %seen = load volatile i32, ptr addrspace(1) %at
  %again = icmp ult i32 %i, %rounds
  br i1 %again, label %loop, label %exit
exit:
  %last = load volatile i32, ptr addrspace(1) %at
  ret i32 %last
}
