; RUN: llc -global-isel -verify-machineinstrs -mtriple=amdgcn -mcpu=gfx950 < %s | FileCheck %s

; llc 21 selects these only with SelectionDAG, which gives the same instructions.

define float @dot(<2 x bfloat> %a, <2 x bfloat> %b, float %c) {
; CHECK-LABEL: {{^}}dot:
; CHECK: v_dot2_f32_bf16 v0, v0, v1, v2 clamp
  %r = call float @llvm.amdgcn.fdot2.f32.bf16(<2 x bfloat> %a, <2 x bfloat> %b, float %c, i1 true)
  ret float %r
}

define i32 @to_four_bits(i32 %old, <2 x bfloat> %v, float %scale) {
; CHECK-LABEL: {{^}}to_four_bits:
; CHECK: v_cvt_scalef32_pk_fp4_bf16 v0, v1, v2 op_sel:[0,0,0,1]
  %r = call i32 @llvm.amdgcn.cvt.scalef32.pk.fp4.bf16(i32 %old, <2 x bfloat> %v, float %scale, i32 2)
  ret i32 %r
}
