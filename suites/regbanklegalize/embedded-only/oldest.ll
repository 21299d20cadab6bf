; RUN: llc -mtriple=amdgcn -mcpu=tahiti -global-isel -new-reg-bank-select -verify-machineinstrs < %s | FileCheck %s


; CHECK-LABEL: branch_on_a_mask:
; CHECK: s_or_b64 {{.*}}, [[MASK:[^,]+]], [[MASK]]
; CHECK-NEXT: s_cbranch_scc
; CHECK: buffer_store_dword v{{[0-9]+}}, off,
define amdgpu_kernel void @branch_on_a_mask(ptr addrspace(1) %out, double %x) {
  %negative = fcmp olt double %x, 0.0
  br i1 %negative, label %then, label %exit
then:
  store i32 1, ptr addrspace(1) %out
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: low_bit_of_a_short:
; CHECK: v_and_b32_e32 v{{[0-9]+}}, 1,
; CHECK: v_cmp_ne_u32
define i32 @low_bit_of_a_short(i16 %x, i32 %a, i32 %b) {
  %sum = add i16 %x, 1
  %odd = trunc i16 %sum to i1
  %r = select i1 %odd, i32 %a, i32 %b
  ret i32 %r
}
