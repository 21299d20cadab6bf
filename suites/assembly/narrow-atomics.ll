; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; An atomic on a byte or a half works on the word around it: in a loop, unless the operation spares the other bits.

define i8 @add_i8(ptr addrspace(1) %p, i8 %v) {
; CHECK-LABEL: {{^}}add_i8:
; CHECK: v_and_b32_e32 v0, -4,
; CHECK-NEXT: global_load_dword
; CHECK: v_lshlrev_b32_e32 [[SHIFT:v[0-9]+]], 3,
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK: global_atomic_cmpswap [[SEEN:v[0-9]+]], v[0:1], v[{{[0-9:]+}}], off glc
; CHECK-NEXT: s_waitcnt vmcnt(0)
; CHECK-NEXT: v_cmp_eq_u32_e32 vcc, [[SEEN]],
; CHECK: s_cbranch_execnz [[LOOP]]
; CHECK: v_lshrrev_b32_e32 v0, [[SHIFT]], [[SEEN]]
  %r = atomicrmw add ptr addrspace(1) %p, i8 %v syncscope("agent") monotonic
  ret i8 %r
}

define i16 @or_i16(ptr addrspace(3) %p, i16 %v) {
; CHECK-LABEL: or_i16:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_and_b32_e32 v2, -4, v0
; CHECK-NEXT:    v_and_b32_e32 v0, 3, v0
; CHECK-NEXT:    v_lshlrev_b32_e32 v0, 3, v0
; CHECK-NEXT:    v_lshlrev_b32_sdwa v1, v0, v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:WORD_0
; CHECK-NEXT:    ds_or_rtn_b32 v1, v2, v1
; CHECK-NEXT:    s_waitcnt lgkmcnt(0)
; CHECK-NEXT:    v_lshrrev_b32_e32 v0, v0, v1
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %r = atomicrmw or ptr addrspace(3) %p, i16 %v monotonic
  ret i16 %r
}
