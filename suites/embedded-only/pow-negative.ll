; RUN: llc %{subtarget} -global-isel -verify-machineinstrs < %s | FileCheck %s %{prefixes}

; A negative base has a power if the exponent is whole. llc 21 takes its logarithm, and gives a NaN.

; CHECK-LABEL: exact:
; CHECK: v_{{ldexp|mul}}_f32{{.*}} |v0|
; CHECK: v_trunc_f32
define float @exact(float %x, float %y) {
  %r = call float @llvm.pow.f32(float %x, float %y)
  ret float %r
}

; CHECK-LABEL: approximate:
; CHECK-NOT: v_trunc_f32
; CHECK: s_setpc_b64
define float @approximate(float %x, float %y) {
  %r = call afn float @llvm.pow.f32(float %x, float %y)
  ret float %r
}
