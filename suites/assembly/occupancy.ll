; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s | FileCheck %s --check-prefixes=CHECK,GFX9
; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010 < %s | FileCheck %s --check-prefixes=CHECK,GFX10

; Local memory and the size of the groups limit the waves, and the kernel claims the registers that this leaves it.

@tile = addrspace(3) global [20000 x i8] poison

; CHECK-LABEL: {{^}}large_tile:
; GFX9: .amdhsa_next_free_vgpr 65
; GFX9: .amdhsa_next_free_sgpr 96
; GFX10: .amdhsa_next_free_vgpr 73
; CHECK: MemoryBound: 0
; GFX9: Occupancy: 3
; GFX10: Occupancy: 12
; CHECK: WaveLimiterHint : 0
define amdgpu_kernel void @large_tile() "amdgpu-flat-work-group-size"="256,256" {
  store volatile i8 0, ptr addrspace(3) @tile
  ret void
}

; CHECK-LABEL: {{^}}large_group:
; GFX9: Occupancy: 8
; GFX10: Occupancy: 16
define amdgpu_kernel void @large_group() "amdgpu-flat-work-group-size"="1024,1024" {
  ret void
}

; CHECK-LABEL: {{^}}copy:
; CHECK: MemoryBound: 1
; CHECK: WaveLimiterHint : 1
define amdgpu_kernel void @copy(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %v = load <16 x i32>, ptr addrspace(1) %from
  store <16 x i32> %v, ptr addrspace(1) %to
  ret void
}

; An address that comes from memory is likely to miss the cache.
; CHECK-LABEL: {{^}}gather:
; CHECK: MemoryBound: 0
; CHECK: WaveLimiterHint : 1
define amdgpu_kernel void @gather(ptr addrspace(1) %p) {
  %i = load i32, ptr addrspace(1) %p
  %j = mul i32 %i, %i
  %k = xor i32 %j, 5
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %k
  store i32 1, ptr addrspace(1) %at
  ret void
}
