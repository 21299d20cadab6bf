; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; A length that is not constant makes loops. memmove picks a direction first.

define void @copy(ptr addrspace(1) noalias %to, ptr addrspace(1) noalias %from, i8 %length) {
; CHECK-LABEL: {{^}}copy:
; CHECK: global_load_dwordx4 [[WIDE:v\[[0-9:]+\]]]
; CHECK: global_store_dwordx4 v[{{[0-9:]+}}], [[WIDE]]
; CHECK: s_cbranch_execnz
; CHECK: global_load_ubyte [[BYTE:v[0-9]+]]
; CHECK: global_store_byte v[{{[0-9:]+}}], [[BYTE]]
; CHECK: s_cbranch_execnz
  %n = zext i8 %length to i32
  call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) %to, ptr addrspace(1) %from, i32 %n, i1 false)
  ret void
}

define void @fill(ptr addrspace(1) %to, i8 %value, i8 %length) {
; CHECK-LABEL: {{^}}fill:
; CHECK-NOT: s_swappc
; CHECK: global_store_byte v[{{[0-9:]+}}], v2
; CHECK-NEXT: s_andn2_b64 exec, exec
; CHECK-NEXT: s_cbranch_execnz
  %n = zext i8 %length to i32
  call void @llvm.memset.p1.i32(ptr addrspace(1) %to, i8 %value, i32 %n, i1 false)
  ret void
}

define void @move(ptr addrspace(1) %to, ptr addrspace(1) %from, i8 %length) {
; CHECK-LABEL: {{^}}move:
; CHECK: v_cmp_ge_u64_{{.*}}, v[2:3], v[0:1]
; CHECK: global_load_dwordx4 [[WIDE:v\[[0-9:]+\]]]
; CHECK: global_store_dwordx4 v[{{[0-9:]+}}], [[WIDE]]
; CHECK: s_cbranch_execnz
; CHECK: global_load_ubyte [[BYTE:v[0-9]+]]
; CHECK: global_store_byte v[{{[0-9:]+}}], [[BYTE]]
; CHECK: s_cbranch_execnz
; CHECK-DAG: global_store_byte
; CHECK-DAG: global_store_dwordx4
  %n = zext i8 %length to i32
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %to, ptr addrspace(1) %from, i32 %n, i1 false)
  ret void
}
