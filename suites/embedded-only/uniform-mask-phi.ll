; RUN: llc %{subtarget} -mtriple=amdgcn-amd-amdpal -global-isel -verify-machineinstrs < %s | FileCheck %s %{prefixes}

; All lanes take the same edge, so the phi picks one whole mask. llc 21 cannot select it on GFX9 and GFX10.

; CHECK-LABEL: uniform_mask:
; GFX9: v_cmp_lt_f32_e64 [[MASK:s\[[0-9:]+\]]],
; GFX10: v_cmp_lt_f32_e64 [[MASK:s[0-9]+]],
; GFX12: s_cselect_b32 [[MASK:s[0-9]+]], 1, 0
; CHECK: ; %then
; GFX9: v_cmp_eq_f32_e64 [[MASK]], s1, 2.0
; GFX10: v_cmp_eq_f32_e64 [[MASK]], s1, 2.0
; GFX12: s_cselect_b32 [[MASK]], 1, 0
; GFX9: v_cndmask_b32_e64 v0, 1.0, v2, [[MASK]]
; GFX10: v_cndmask_b32_e64 v0, 1.0, v2, [[MASK]]
define amdgpu_ps float @uniform_mask(i32 inreg %which, float inreg %a, float inreg %b, ptr addrspace(1) %p, float %x) {
entry:
  %first = fcmp olt float %a, %b
  %take = icmp eq i32 %which, 0
  br i1 %take, label %then, label %join
then:
  store i32 0, ptr addrspace(1) %p
  %second = fcmp oeq float %a, 2.0
  br label %join
join:
  %c = phi i1 [ %first, %entry ], [ %second, %then ]
  %r = select i1 %c, float %x, float 1.0
  ret float %r
}
