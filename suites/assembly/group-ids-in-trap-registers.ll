; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200 -global-isel < %s | FileCheck %s

; The hardware fills the trap registers only with the ids that are switched on.

; CHECK: ttmp9
; CHECK: TGID_X_EN: 1
; CHECK-NEXT: TGID_Y_EN: 1
; CHECK-NEXT: TGID_Z_EN: 0
define amdgpu_kernel void @group(ptr addrspace(1) %out) "amdgpu-no-workgroup-id-z" {
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  store i32 %id, ptr addrspace(1) %out
  ret void
}
