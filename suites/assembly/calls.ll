; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; Direct, tail and indirect calls. A pointer that differs between lanes is called once for each of its values.

declare hidden i32 @callee(i32)

define i32 @direct(i32 %x) {
; CHECK-LABEL: {{^}}direct:
; CHECK: s_mov_b32 [[FP:s[0-9]+]], s33
; CHECK-NEXT: s_mov_b32 s33, s32
; CHECK-NEXT: s_or_saveexec_b64
; CHECK-NEXT: buffer_store_dword v40, off, s[0:3], s33
; CHECK: v_writelane_b32 v40, [[FP]], 2
; CHECK: s_addk_i32 s32, 0x400
; CHECK: v_writelane_b32 v40, s30, 0
; CHECK: s_add_u32 s16, s16, callee@rel32@lo+4
; CHECK-NEXT: s_addc_u32 s17, s17, callee@rel32@hi+12
; CHECK: v_writelane_b32 v40, s31, 1
; CHECK-NEXT: s_swappc_b64 s[30:31], s[16:17]
; CHECK: v_readlane_b32 s31, v40, 1
; CHECK-NEXT: v_readlane_b32 s30, v40, 0
; CHECK-NEXT: s_mov_b32 s32, s33
; CHECK-NEXT: v_readlane_b32 [[OLD:s[0-9]+]], v40, 2
; CHECK: buffer_load_dword v40, off, s[0:3], s33
; CHECK: s_mov_b32 s33, [[OLD]]
; CHECK-NEXT: s_waitcnt vmcnt(0)
; CHECK-NEXT: s_setpc_b64 s[30:31]
  %r = call i32 @callee(i32 %x)
  %s = add i32 %r, 1
  ret i32 %s
}

define i32 @tail(i32 %x) {
; CHECK-LABEL: tail:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    s_getpc_b64 s[16:17]
; CHECK-NEXT:    s_add_u32 s16, s16, callee@rel32@lo+4
; CHECK-NEXT:    s_addc_u32 s17, s17, callee@rel32@hi+12
; CHECK-NEXT:    s_setpc_b64 s[16:17]
  %r = tail call i32 @callee(i32 %x)
  ret i32 %r
}

define void @uniform_pointer(ptr inreg %f) {
; CHECK-LABEL: {{^}}uniform_pointer:
; CHECK-NOT: v_readfirstlane
; CHECK: s_swappc_b64 s[30:31], s[16:17]
; CHECK-NOT: s_cbranch
; CHECK: s_setpc_b64 s[30:31]
  call void %f()
  ret void
}

define void @divergent_pointer(ptr %f) {
; CHECK-LABEL: {{^}}divergent_pointer:
; CHECK: s_mov_b64 [[EXEC:s\[[0-9:]+\]]], exec
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK-NEXT: v_readfirstlane_b32 s16, v0
; CHECK-NEXT: v_readfirstlane_b32 s17, v1
; CHECK-NEXT: v_cmp_eq_u64_e32 vcc, s[16:17], v[0:1]
; CHECK-NEXT: s_and_saveexec_b64 [[LEFT:s\[[0-9:]+\]]], vcc
; CHECK: s_swappc_b64 s[30:31], s[16:17]
; CHECK: s_xor_b64 exec, exec, [[LEFT]]
; CHECK-NEXT: s_cbranch_execnz [[LOOP]]
; CHECK: s_mov_b64 exec, [[EXEC]]
  call void %f()
  ret void
}
