; Each function was reduced from a random one that was miscompiled or refused.

; This is a field of 32 bits, a width that V_BFE reads as 0. llc 21 returns 0.
define i48 @field_of_32(i48 %a) {
  %r = lshr i48 %a, 16
  ret i48 %r
}

define i32 @folded_sext(i1 %c) {
  %true = or i1 %c, true
  %r = sext i1 %true to i32
  ret i32 %r
}

define float @folded_conversions() {
  %a = sitofp i32 -3 to float
  %b = fpext half 1.5 to float
  %r = fadd float %a, %b
  ret float %r
}

; The SDWA form of a move is not a move of a constant.
define <2 x i16> @packed_by_sdwa(<2 x i32> %a) {
  %halves = trunc <2 x i32> %a to <2 x i16>
  %r = and <2 x i16> %halves, <i16 15, i16 15>
  ret <2 x i16> %r
}

; The select becomes an and of a frozen scalar, which is no lane mask. llc 21 takes it for one in wave32.
define i32 @frozen_scalar_condition(i32 inreg %a, i32 inreg %b, i1 %c) {
  %less = icmp slt i32 %a, %b
  %both = select i1 %c, i1 false, i1 %less
  %r = zext i1 %both to i32
  ret i32 %r
}

; The registers that are set aside for the stack's descriptor are not among those that the hardware fills.
define amdgpu_cs float @stack_in_a_shader(float %a) {
  %slot = alloca float, addrspace(5)
  store volatile float %a, ptr addrspace(5) %slot
  %r = load volatile float, ptr addrspace(5) %slot
  ret float %r
}
