; RUN: llc %{subtarget} -global-isel < %s | FileCheck %s

; If %y is a NaN the result is %a, where v_med3 gives the lesser of %a and %c. llc 21 selects v_med3.
; CHECK-LABEL: one_may_be_nan:
; CHECK-NOT: v_med3
; CHECK: s_setpc_b64
define float @one_may_be_nan(float %x, float %y, float %z) {
  %a = fadd nnan float %x, 1.0
  %b = fadd float %y, 2.0
  %c = fadd nnan float %z, 4.0
  %low = call float @llvm.minnum.f32(float %a, float %b)
  %high = call float @llvm.maxnum.f32(float %a, float %b)
  %capped = call float @llvm.minnum.f32(float %high, float %c)
  %r = call float @llvm.maxnum.f32(float %low, float %capped)
  ret float %r
}
