; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -global-isel -new-reg-bank-select -verify-machineinstrs < %s | FileCheck %s

; A matrix product is stored from the accumulators.

; CHECK-LABEL: product:
; CHECK: v_mfma_f32_16x16x1f32 a[0:15]
; CHECK-NOT: v_accvgpr_read
; CHECK-COUNT-4: global_store_dwordx4 v{{[0-9]+}}, a[
define amdgpu_kernel void @product(ptr addrspace(1) %out, float %x, float %y) {
  %sum = load <16 x float>, ptr addrspace(1) %out
  %r = call <16 x float> @llvm.amdgcn.mfma.f32.16x16x1f32(float %x, float %y, <16 x float> %sum, i32 0, i32 0, i32 0)
  store <16 x float> %r, ptr addrspace(1) %out
  ret void
}
