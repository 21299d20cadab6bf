; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -global-isel -verify-machineinstrs < %s | FileCheck %s

; A clobbered range counts although the stack pointer, s32, is in it.
define amdgpu_kernel void @range() {
; CHECK-LABEL: {{^}}range:
; CHECK: v_writelane_b32
; CHECK: ; clobber
; CHECK: v_readlane_b32
  %a = call i32 asm sideeffect "; define $0", "=s"()
  call void asm sideeffect "; clobber", "~{s[0:31]},~{s[32:63]},~{s[64:95]},~{s[96:99]},~{s[100:101]},~{vcc}"()
  call void asm sideeffect "; use $0", "s"(i32 %a)
  ret void
}

define i32 @scalar_result() {
; CHECK-LABEL: {{^}}scalar_result:
; CHECK: ;;#ASMEND
; CHECK-NEXT: s_nop 0
; CHECK-NEXT: v_mov_b32_e32 v0, s0
  %r = call i32 asm "s_mov_b32 $0, $1", "=s,i"(i32 42)
  ret i32 %r
}

define void @saved() {
; CHECK-LABEL: {{^}}saved:
; CHECK: scratch_store_dword {{.*}} ; 4-byte Folded Spill
; CHECK: scratch_load_dword {{.*}} ; 4-byte Folded Reload
  call void asm sideeffect "; clobber", "~{v40},~{a[0:31]}"()
  ret void
}

define amdgpu_kernel void @few_scalars() "amdgpu-num-sgpr"="32" {
; CHECK-LABEL: {{^}}few_scalars:
; CHECK: s_endpgm
  ret void
}
