; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -verify-machineinstrs < %s | FileCheck %s

; A reduction over the wave visits each active lane, unless all hold the same value.

define i32 @uniform(i32 inreg %x) {
; CHECK-LABEL: uniform:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    s_mov_b32 s4, s16
; CHECK-NEXT:    v_mov_b32_e32 v0, s4
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %r = call i32 @llvm.amdgcn.wave.reduce.umin.i32(i32 %x, i32 1)
  ret i32 %r
}

define i32 @divergent(i32 %x) {
; CHECK-LABEL: {{^}}divergent:
; CHECK: s_mov_b64 [[LEFT:s\[[0-9:]+\]]], exec
; CHECK-NEXT: s_mov_b32 [[MOST:s[0-9]+]], 0
; CHECK-NEXT: [[LOOP:.LBB[0-9_]+]]:
; CHECK-NEXT: s_ff1_i32_b64 [[LANE:s[0-9]+]], [[LEFT]]
; CHECK-NEXT: v_readlane_b32 [[VALUE:s[0-9]+]], v0, [[LANE]]
; CHECK-DAG: s_max_u32 [[MOST]], [[MOST]], [[VALUE]]
; CHECK-DAG: s_bitset0_b64 [[LEFT]], [[LANE]]
; CHECK: s_cmp_lg_u64 [[LEFT]], 0
; CHECK-NEXT: s_cbranch_scc1 [[LOOP]]
; CHECK: v_mov_b32_e32 v0, [[MOST]]
  %r = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %x, i32 1)
  ret i32 %r
}
