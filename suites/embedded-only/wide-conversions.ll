; RUN: llc -global-isel -verify-machineinstrs -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s | FileCheck %s

; Conversions of integers beyond 64 bits have no branches here, unlike llc's. litrun verify checks their values.

define float @to_float(i128 %v) {
; CHECK-LABEL: {{^}}to_float:
; CHECK-NOT: s_cbranch
; CHECK: v_ldexp_f32
; CHECK: s_setpc_b64
  %r = sitofp i128 %v to float
  ret float %r
}

define double @to_double(i128 %v) {
; CHECK-LABEL: {{^}}to_double:
; CHECK: v_ldexp_f64
  %r = uitofp i128 %v to double
  ret double %r
}

define i128 @from_float(float %v) {
; CHECK-LABEL: {{^}}from_float:
; CHECK: v_cvt_f64_f32
; CHECK-NOT: s_cbranch
; CHECK: s_setpc_b64
  %r = fptosi float %v to i128
  ret i128 %r
}
