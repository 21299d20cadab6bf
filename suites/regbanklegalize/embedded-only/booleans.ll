; RUN: llc %{subtarget} -global-isel -new-reg-bank-select -verify-machineinstrs < %s | FileCheck %s

; Only the lowest bit of a uniform boolean counts. llc 21 tests the whole register when it makes a lane mask.

; CHECK-LABEL: truncated_condition:
; CHECK: s_and_b32 [[BIT:s[0-9]+]], s{{[0-9]+}}, 1
; CHECK: s_cmp_lg_u32 [[BIT]], 0
define i32 @truncated_condition(i32 inreg %x, i32 %a, i32 %b) {
  %odd = trunc i32 %x to i1
  %r = select i1 %odd, i32 %a, i32 %b
  ret i32 %r
}

; CHECK-LABEL: compared_condition:
; CHECK: s_xor_b32
; CHECK-NOT: s_and_b32
; CHECK: v_cndmask_b32
define i32 @compared_condition(i32 inreg %x, i32 inreg %y, i32 %a, i32 %b) {
  %less = icmp slt i32 %x, %y
  %zero = icmp eq i32 %x, 0
  %either = xor i1 %less, %zero
  %r = select i1 %either, i32 %a, i32 %b
  ret i32 %r
}

; CHECK-LABEL: phi_of_conditions:
; CHECK: %exit
; CHECK: s_and_b32 [[BIT:s[0-9]+]], s{{[0-9]+}}, 1
; CHECK: s_cmp_lg_u32 [[BIT]], 0
define i32 @phi_of_conditions(i32 inreg %x, i32 inreg %y, i32 %a, i32 %b, ptr addrspace(1) %out) {
entry:
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %then, label %exit
then:
  %odd = trunc i32 %y to i1
  store i32 %a, ptr addrspace(1) %out
  br label %exit
exit:
  %c = phi i1 [ true, %entry ], [ %odd, %then ]
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}

; CHECK-LABEL: low_bit_of_a_wide_value:
; CHECK: v_and_b32_e32 v0, 1, v0
; CHECK: v_cmp_ne_u32
define i32 @low_bit_of_a_wide_value(i128 %x, i32 %a, i32 %b) {
  %frozen = freeze i128 %x
  %odd = trunc i128 %frozen to i1
  %r = select i1 %odd, i32 %a, i32 %b
  ret i32 %r
}
