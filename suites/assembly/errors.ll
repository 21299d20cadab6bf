; What llc cannot compile either is an error in its words, not a refusal.
; RUN: split-file %s %t
; RUN: not llc -global-isel -mtriple=amdgcn -mcpu=gfx900 < %t/dot.ll 2>&1 | FileCheck %s --check-prefix=DOT
; RUN: not llc -global-isel -mtriple=amdgcn -mcpu=gfx900 < %t/resource.ll 2>&1 | FileCheck %s --check-prefix=RESOURCE
; RUN: not llc -global-isel -mtriple=amdgcn -mcpu=gfx1100 < %t/export.ll 2>&1 | FileCheck %s --check-prefix=EXPORT
; RUN: not llc -global-isel -mtriple=amdgcn -mcpu=gfx900 < %t/shared.ll 2>&1 | FileCheck %s --check-prefix=SHARED

; DOT: LLVM ERROR: cannot select: {{.*}} intrinsic(@llvm.amdgcn.udot4){{.*}} (in function: dot)
; RESOURCE: LLVM ERROR: unable to legalize instruction: {{.*}}(p8) = G_PTR_ADD
; EXPORT: error: <unknown>:0:0: in function export void (<2 x half>): intrinsic not supported on subtarget
; SHARED: error: counter: unsupported initializer for address space

;--- dot.ll
define i32 @dot(i32 %a, i32 %b) {
  %r = call i32 @llvm.amdgcn.udot4(i32 %a, i32 %b, i32 %a, i1 false)
  ret i32 %r
}

;--- resource.ll
define ptr addrspace(8) @step(ptr addrspace(8) %p) {
  %q = getelementptr i8, ptr addrspace(8) %p, i32 4
  ret ptr addrspace(8) %q
}

;--- export.ll
define amdgpu_ps void @export(<2 x half> %v) {
  call void @llvm.amdgcn.exp.compr.v2f16(i32 0, i32 15, <2 x half> %v, <2 x half> %v, i1 true, i1 true)
  ret void
}

;--- shared.ll
@counter = addrspace(3) global i32 7
