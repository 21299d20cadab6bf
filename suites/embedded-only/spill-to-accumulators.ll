; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx908 -verify-machineinstrs < %s | FileCheck %s
; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx908 -amdgpu-spill-vgpr-to-agpr=0 < %s | FileCheck %s --check-prefix=STACK

; Sixteen values are live at once in twelve registers. Those that do not fit wait in accumulators.

; CHECK: v_accvgpr_write_b32 a0, {{v[0-9]+}} ; Reload Reuse
; CHECK: v_accvgpr_read_b32 {{v[0-9]+}}, a0 ; Reload Reuse
; CHECK: ScratchSize: 0
; STACK-NOT: v_accvgpr
; STACK: Folded Spill
define amdgpu_kernel void @crowded(ptr addrspace(1) %from, ptr addrspace(1) %to) "amdgpu-num-vgpr"="12" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <16 x i32>, ptr addrspace(1) %from, i32 %lane
  %q = getelementptr <16 x i32>, ptr addrspace(1) %to, i32 %lane
  %v = load volatile <16 x i32>, ptr addrspace(1) %p
  store volatile <16 x i32> %v, ptr addrspace(1) %q
  ret void
}
