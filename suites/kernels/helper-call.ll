; RUN: llc %{subtarget} -global-isel -verify-machineinstrs < %s | FileCheck %s %{prefixes}

; Calls a helper twice. The loaded value lives across the first call, in a register that the helper leaves alone.

define internal i32 @mix(i32 %x, i32 %seed) noinline norecurse nounwind {
; GFX9-LABEL: mix:
; GFX9:       ; %bb.0:
; GFX9-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; GFX9-NEXT:    v_xor_b32_e32 v0, v0, v1
; GFX9-NEXT:    v_mov_b32_e32 v1, 0x45d9f3b
; GFX9-NEXT:    v_mul_lo_u32 v0, v0, v1
; GFX9-NEXT:    v_xor_b32_sdwa v0, v0, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:WORD_1
; GFX9-NEXT:    s_setpc_b64 s[30:31]
;
; GFX10-LABEL: mix:
; GFX10:       ; %bb.0:
; GFX10-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; GFX10-NEXT:    v_xor_b32_e32 v0, v0, v1
; GFX10-NEXT:    v_mul_lo_u32 v0, 0x45d9f3b, v0
; GFX10-NEXT:    v_xor_b32_sdwa v0, v0, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:WORD_1
; GFX10-NEXT:    s_setpc_b64 s[30:31]
;
; GFX12-LABEL: mix:
; GFX12:       ; %bb.0:
; GFX12-NEXT:    s_wait_loadcnt_dscnt 0x0
; GFX12-NEXT:    s_wait_expcnt 0x0
; GFX12-NEXT:    s_wait_samplecnt 0x0
; GFX12-NEXT:    s_wait_bvhcnt 0x0
; GFX12-NEXT:    s_wait_kmcnt 0x0
; GFX12-NEXT:    v_xor_b32_e32 v0, v0, v1
; GFX12-NEXT:    s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
; GFX12-NEXT:    v_mul_lo_u32 v0, 0x45d9f3b, v0
; GFX12-NEXT:    v_lshrrev_b32_e32 v1, 16, v0
; GFX12-NEXT:    s_delay_alu instid0(VALU_DEP_1)
; GFX12-NEXT:    v_xor_b32_e32 v0, v0, v1
; GFX12-NEXT:    s_setpc_b64 s[30:31]
  %a = xor i32 %x, %seed
  %b = mul i32 %a, 73244475
  %c = lshr i32 %b, 16
  %d = xor i32 %b, %c
  ret i32 %d
}

define amdgpu_kernel void @hash(ptr addrspace(1) %data, i32 %seed) {
; CHECK-LABEL: {{^}}hash:
; CHECK-DAG: global_load_{{dword|b32}} [[VALUE:v[0-9]+]]
; CHECK-DAG: s_getpc_b64 [[MIX:s\[[0-9:]+\]]]
; CHECK-DAG: mix@rel32@lo
; CHECK-DAG: mix@rel32@hi
; CHECK-DAG: s_mov_b32 s32, 0
; CHECK: v_mov_b32_e32 v0, [[VALUE]]
; CHECK-NEXT: s_swappc_b64 s[30:31], [[MIX]]
; CHECK: v_mov_b32_e32 v1, [[VALUE]]
; CHECK: s_swappc_b64 s[30:31], [[MIX]]
; CHECK-NEXT: global_store_{{dword|b32}} v{{[0-9]+}}, v0
; CHECK-NEXT: s_endpgm
; CHECK: .amdhsa_private_segment_fixed_size 0
; CHECK: .amdhsa_uses_dynamic_stack 0
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %value = load i32, ptr addrspace(1) %at
  %once = call i32 @mix(i32 %value, i32 %seed)
  %twice = call i32 @mix(i32 %once, i32 %value)
  store i32 %twice, ptr addrspace(1) %at
  ret void
}
