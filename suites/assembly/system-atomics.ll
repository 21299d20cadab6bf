; RUN: llc %{subtarget} -global-isel -verify-machineinstrs < %s | FileCheck %s %{prefixes}

; The bus to the host has no atomic minimum or maximum.

; CHECK-LABEL: system_max:
; CHECK: global_atomic_cmpswap
define i32 @system_max(ptr addrspace(1) %p, i32 %v) {
  %r = atomicrmw max ptr addrspace(1) %p, i32 %v monotonic
  ret i32 %r
}

; CHECK-LABEL: agent_umin:
; CHECK: global_atomic_{{umin|min_u32}}
define i32 @agent_umin(ptr addrspace(1) %p, i32 %v) {
  %r = atomicrmw umin ptr addrspace(1) %p, i32 %v syncscope("agent") monotonic
  ret i32 %r
}
