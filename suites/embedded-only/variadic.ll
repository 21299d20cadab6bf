; RUN: llc -global-isel -verify-machineinstrs -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s | FileCheck %s

; Variable arguments travel in a buffer on the caller's stack, each aligned to a word, behind one more argument.

declare hidden void @print(i32, ...)

define i32 @first(i32 %n, ...) {
; CHECK-LABEL: {{^}}first:
; CHECK: flat_load_dword v0, v[1:2]
  %list = alloca ptr, addrspace(5)
  call void @llvm.va_start.p5(ptr addrspace(5) %list)
  %at = load ptr, ptr addrspace(5) %list
  %v = load i32, ptr %at
  call void @llvm.va_end.p5(ptr addrspace(5) %list)
  ret i32 %v
}

define void @caller(i8 %byte, float %number) {
; CHECK-LABEL: {{^}}caller:
; CHECK-DAG: buffer_store_byte v0, off, s[0:3], s33{{$}}
; CHECK-DAG: buffer_store_dword v1, off, s[0:3], s33 offset:4{{$}}
; CHECK: s_swappc_b64
  tail call void (i32, ...) @print(i32 2, i8 %byte, float %number)
  ret void
}
