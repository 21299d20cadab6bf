; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; A local variable has no address in a function that no kernel calls.

@shared = internal addrspace(3) global i32 poison

define i32 @twin() {
; CHECK-LABEL: {{^}}twin:
; CHECK: s_trap 2
  %v = load i32, ptr addrspace(3) @shared
  ret i32 %v
}
