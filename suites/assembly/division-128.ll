; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; There is no library to call, so a division of 128 bits is a loop that shifts and subtracts.

define i128 @udiv(i128 %a, i128 %b) {
; CHECK-LABEL: {{^}}udiv:
; CHECK-NOT: s_swappc
; CHECK: Inner Loop Header
; CHECK: v_lshlrev_b64 v[{{[0-9:]+}}], 1,
; CHECK: v_subb_co_u32
; CHECK: s_cbranch_{{exec|vcc}}
; CHECK-NOT: s_swappc
; CHECK: s_setpc_b64 s[30:31]
  %r = udiv i128 %a, %b
  ret i128 %r
}
