; RUN: llc -mtriple=amdgcn -mcpu=gfx1010 -global-isel -verify-machineinstrs < %s | FileCheck %s

; Each lane has its own bit of a uniform mask, so a branch on that bit is divergent. llc 21 takes it for uniform.

; CHECK-LABEL: branch:
; CHECK: s_and_saveexec_b32
; CHECK: global_store_dword
define amdgpu_cs void @branch(i32 inreg %mask, ptr addrspace(1) %out) {
  %chosen = call i1 @llvm.amdgcn.inverse.ballot.i32(i32 %mask)
  br i1 %chosen, label %then, label %exit
then:
  store i32 1, ptr addrspace(1) %out
  br label %exit
exit:
  ret void
}
