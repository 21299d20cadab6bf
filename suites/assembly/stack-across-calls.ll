; RUN: llc -global-isel -mtriple=amdgcn -mcpu=gfx900 -verify-machineinstrs < %s | FileCheck %s

; The descriptor of the stack lies in registers that a call preserves.

declare hidden void @elsewhere()

; CHECK-LABEL: calls:
; CHECK: s_mov_b32 s36, SCRATCH_RSRC_DWORD0
; CHECK: s_mov_b64 s[0:1], s[36:37]
; CHECK: s_swappc_b64
define amdgpu_kernel void @calls() {
  call void @elsewhere()
  ret void
}
