; RUN: llc -mtriple=amdgcn -mcpu=tahiti -global-isel -stop-after=legalizer < %s | FileCheck %s

; -0.25 rounds to -0, but adding and subtracting -2^52 gives +0. llc 21 does not put the sign back.
; CHECK: G_FADD
; CHECK: [[WHOLE:%[0-9]+]]:_(s64) = G_FADD
; CHECK: G_AND [[WHOLE]]
; CHECK: G_OR
define double @keeps_the_sign(double %x) {
  %r = call double @llvm.roundeven.f64(double %x)
  ret double %r
}
