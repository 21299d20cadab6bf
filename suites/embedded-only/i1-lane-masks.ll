; RUN: llc %{subtarget} -global-isel -amdgpu-i1-in-sgpr -verify-machineinstrs < %s | FileCheck %s %{prefixes}

; An i1 argument or result is a lane mask, in a pair of scalar registers or in one. llc has no such convention.

; CHECK-LABEL: condition:
; CHECK-NOT: v_cmp
; GFX9: v_cndmask_b32_e64 v0, v1, v0, s[{{[0-9]+:[0-9]+}}]
; GFX10PLUS: v_cndmask_b32_e64 v0, v1, v0, s{{[0-9]+}}
define i32 @condition(i1 %c, i32 %a, i32 %b) {
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}

; CHECK-LABEL: is_zero:
; GFX9: v_cmp_eq_u32_e64 s[{{[0-9]+:[0-9]+}}], 0, v0
; GFX10PLUS: v_cmp_eq_u32_e64 s{{[0-9]+}}, 0, v0
; CHECK-NOT: v_cndmask
; CHECK: s_setpc_b64
define i1 @is_zero(i32 %a) {
  %r = icmp eq i32 %a, 0
  ret i1 %r
}
