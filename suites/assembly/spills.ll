; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; With too few registers, vectors go to scratch memory, and scalars to the lanes of a VGPR.

define amdgpu_kernel void @vector(ptr addrspace(1) %p) "amdgpu-num-vgpr"="8" {
; CHECK-LABEL: {{^}}vector:
; CHECK: global_load_dword [[VALUE:v[0-9]+]]
; CHECK-NEXT: s_waitcnt vmcnt(0)
; CHECK-NEXT: buffer_store_dword [[VALUE]], off, [[SCRATCH:s\[[0-9:]+\]]], 0
; CHECK: ; clobber
; CHECK: buffer_load_dword [[BACK:v[0-9]+]], off, [[SCRATCH]], 0
; CHECK: s_waitcnt vmcnt(0)
; CHECK-NEXT: global_store_dword v{{[0-9]+}}, [[BACK]]
  %v = load volatile i32, ptr addrspace(1) %p
  call void asm sideeffect "; clobber", "~{v0},~{v1},~{v2},~{v3},~{v4},~{v5},~{v6},~{v7}"()
  store volatile i32 %v, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @scalar(ptr addrspace(4) %p) {
; CHECK-LABEL: {{^}}scalar:
; CHECK: s_load_dwordx16
; CHECK: v_writelane_b32 [[LANES:v[0-9]+]], s{{[0-9]+}}, 0
; CHECK: v_writelane_b32 [[LANES]], s{{[0-9]+}}, 15
; CHECK: v_readlane_b32 s[[#FIRST:]], [[LANES]], 0
; CHECK: v_readlane_b32 s[[#FIRST+15]], [[LANES]], 15
; CHECK: ; use s[[[#FIRST]]:[[#FIRST+15]]]
; CHECK: .amdhsa_private_segment_fixed_size 0
  %v0 = load volatile <16 x i32>, ptr addrspace(4) %p
  %v1 = load volatile <16 x i32>, ptr addrspace(4) %p
  %v2 = load volatile <16 x i32>, ptr addrspace(4) %p
  %v3 = load volatile <16 x i32>, ptr addrspace(4) %p
  %v4 = load volatile <16 x i32>, ptr addrspace(4) %p
  %v5 = load volatile <16 x i32>, ptr addrspace(4) %p
  %v6 = load volatile <16 x i32>, ptr addrspace(4) %p
  call void asm sideeffect "; use $0", "s"(<16 x i32> %v0)
  call void asm sideeffect "; use $0", "s"(<16 x i32> %v1)
  call void asm sideeffect "; use $0", "s"(<16 x i32> %v2)
  call void asm sideeffect "; use $0", "s"(<16 x i32> %v3)
  call void asm sideeffect "; use $0", "s"(<16 x i32> %v4)
  call void asm sideeffect "; use $0", "s"(<16 x i32> %v5)
  call void asm sideeffect "; use $0", "s"(<16 x i32> %v6)
  ret void
}
