; Each function was reduced from a counterexample.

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
