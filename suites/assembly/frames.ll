; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; Arguments on the stack, callee-saved registers, and frames that are realigned or grow.

declare hidden void @many(<32 x i32>, i32)

define i32 @takes_stack_argument(<31 x i32> %registers, i32 %first, i32 %second) {
; CHECK-LABEL: takes_stack_argument:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    buffer_load_dword v0, off, s[0:3], s32
; CHECK-NEXT:    buffer_load_dword v1, off, s[0:3], s32 offset:4
; CHECK-NEXT:    s_waitcnt vmcnt(0)
; CHECK-NEXT:    v_sub_u32_e32 v0, v0, v1
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %r = sub i32 %first, %second
  ret i32 %r
}

define void @passes_stack_argument() {
; CHECK-LABEL: {{^}}passes_stack_argument:
; CHECK: s_addk_i32 s32, 0x400
; CHECK: v_mov_b32_e32 [[LAST:v[0-9]+]], 0x4d
; CHECK: buffer_store_dword [[LAST]], off, s[0:3], s32 offset:4
; CHECK-NEXT: s_swappc_b64
  call void @many(<32 x i32> poison, i32 77)
  ret void
}

define void @callee_saves() {
; CHECK-LABEL: {{^}}callee_saves:
; CHECK: s_xor_saveexec_b64 s[4:5], -1
; CHECK-NEXT: buffer_store_dword v0, off, s[0:3], s32 offset:4
; CHECK-NEXT: s_mov_b64 exec, s[4:5]
; CHECK-NEXT: buffer_store_dword v40, off, s[0:3], s32
; CHECK-NEXT: v_writelane_b32 v0, s34, 0
; CHECK: ; clobber
; CHECK: buffer_load_dword v40, off, s[0:3], s32
; CHECK-NEXT: v_readlane_b32 s34, v0, 0
; CHECK-NEXT: s_xor_saveexec_b64 s[4:5], -1
; CHECK-NEXT: buffer_load_dword v0, off, s[0:3], s32 offset:4
  call void asm sideeffect "; clobber", "~{v40},~{s34}"()
  ret void
}

define void @realigned(i32 %x) {
  %slot = alloca i32, align 128, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %slot, align 128
  ret void
}

define void @dynamic_alloca(i32 inreg %n) {
; CHECK-LABEL: {{^}}dynamic_alloca:
; CHECK: s_mov_b32 [[FP:s[0-9]+]], s33
; CHECK-NEXT: s_mov_b32 s33, s32
; CHECK: s_and_b32 [[SIZE:s[0-9]+]], s{{[0-9]+}}, -16
; CHECK-NEXT: s_mov_b32 [[BASE:s[0-9]+]], s32
; CHECK-NEXT: s_lshl_b32 [[SIZE]], [[SIZE]], 6
; CHECK-NEXT: s_add_u32 s32, [[BASE]], [[SIZE]]
; CHECK: buffer_store_dword
; CHECK: s_mov_b32 s32, s33
; CHECK-NEXT: s_mov_b32 s33, [[FP]]
  %count = and i32 %n, 15
  %more = add i32 %count, 1
  %slot = alloca i32, i32 %more, addrspace(5)
  store volatile i32 7, ptr addrspace(5) %slot
  ret void
}
