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

; A case falls through into another.
define void @falls_through(ptr addrspace(1) %p, i32 %x) {
entry:
  switch i32 %x, label %exit [ i32 0, label %a
                               i32 1, label %b
                               i32 2, label %c ]
a:
  store volatile i32 0, ptr addrspace(1) %p
  br label %exit
b:
  store volatile i32 1, ptr addrspace(1) %p
  br label %c
c:
  store volatile i32 2, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; One exit is unreachable.
define void @two_exits(ptr addrspace(1) %out, i32 %x, i32 inreg %u) {
b0:
  store volatile i32 0, ptr addrspace(1) %out
  %c0 = icmp ult i32 %x, 37
  br i1 %c0, label %b1, label %b4
b1:
  store volatile i32 1, ptr addrspace(1) %out
  %c1 = icmp ult i32 %u, 36
  br i1 %c1, label %b2, label %b3
b2:
  store volatile i32 2, ptr addrspace(1) %out
  unreachable
b3:
  store volatile i32 3, ptr addrspace(1) %out
  %c3 = icmp ult i32 %u, 48
  br i1 %c3, label %b5, label %b4
b4:
  store volatile i32 4, ptr addrspace(1) %out
  br label %b5
b5:
  store volatile i32 5, ptr addrspace(1) %out
  ret void
}

; The outer branch stands behind its join.
define void @branch_behind_join(ptr addrspace(1) %p, i32 %a, i32 %b) {
entry:
  br label %outer
inner:
  %c2 = icmp sgt i32 %b, 0
  br i1 %c2, label %then, label %join
then:
  store volatile i32 1, ptr addrspace(1) %p
  br label %join
join:
  %q = getelementptr i32, ptr addrspace(1) %p, i64 1
  store volatile i32 2, ptr addrspace(1) %q
  ret void
outer:
  %c1 = icmp sgt i32 %a, 0
  br i1 %c1, label %inner, label %join
}

; A scalar must survive the other side of a divergent branch.
define amdgpu_kernel void @uniform_phi(ptr addrspace(1) %out, ptr addrspace(4) %in, i32 %u, i32 %w) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %t
  %skip = icmp ult i32 %u, %w
  br i1 %skip, label %merge, label %split
split:
  %first = icmp eq i32 %t, 0
  br i1 %first, label %early, label %late
early:
  %x = load i32, ptr addrspace(4) %in
  %p1 = getelementptr i32, ptr addrspace(1) %p, i32 1
  store i32 %x, ptr addrspace(1) %p1
  br label %exit
late:
  %c = icmp eq i32 %u, 7
  br label %merge
merge:
  %m = phi i1 [ %c, %late ], [ false, %entry ]
  br label %exit
exit:
  %r = phi i1 [ %m, %merge ], [ false, %early ]
  %z = zext i1 %r to i32
  store i32 %z, ptr addrspace(1) %p
  ret void
}

define i64 @equal_additions_with_other_carries(i64 inreg %a) {
  %up = shl i64 %a, 32
  %x = sext i64 %a to i128
  %y = zext i64 %up to i128
  %sum = add i128 %x, %y
  %high = lshr i128 %sum, 64
  %r = trunc i128 %high to i64
  ret i64 %r
}

define i32 @negated_maximum(i32 %a) {
  %minus = sub i32 0, %a
  %most = call i32 @llvm.smax.i32(i32 %a, i32 %minus)
  %r = sub i32 0, %most
  ret i32 %r
}

; llc 21's GlobalISel cannot compile the next four.
define i1 @signed_product_overflows(i64 %a, i64 %b) {
  %both = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %a, i64 %b)
  %r = extractvalue { i64, i1 } %both, 1
  ret i1 %r
}

define i1 @odd_product_overflows(i48 %a, i48 %b) {
  %both = call { i48, i1 } @llvm.umul.with.overflow.i48(i48 %a, i48 %b)
  %r = extractvalue { i48, i1 } %both, 1
  ret i1 %r
}

define i128 @load_extends_a_pair(ptr addrspace(1) %p) {
  %v = load i64, ptr addrspace(1) %p
  %r = sext i64 %v to i128
  ret i128 %r
}

define i64 @product_of_a_late_constant(i64 %a) {
  %k = extractelement <2 x i64> <i64 3, i64 8>, i32 1
  %wide = insertelement <2 x i64> <i64 8, i64 8>, i64 %k, i32 0
  %pair = insertelement <2 x i64> poison, i64 %a, i32 0
  %both = mul <2 x i64> %pair, %wide
  %r = extractelement <2 x i64> %both, i32 0
  ret i64 %r
}

; A shift that saturates does not distribute over logic. llc 21 distributes it.
define i16 @saturating_shifts(i16 %a) {
  %once = call i16 @llvm.ushl.sat.i16(i16 %a, i16 4)
  %mixed = xor i16 %a, %once
  %r = call i16 @llvm.ushl.sat.i16(i16 %mixed, i16 4)
  ret i16 %r
}

; For -0 this gives +0, and a minimum would give -0.
define double @select_of_zeros(double %a) {
  %above = fcmp ole double 0.0, %a
  %r = select i1 %above, double 0.0, double %a
  ret double %r
}

; One combine moves the last shift into the or, and another would move it out again.
define <2 x i16> @shifted_funnel(<2 x i16> %a) {
  %funnel = call <2 x i16> @llvm.fshl.v2i16(<2 x i16> %a, <2 x i16> splat (i16 32767), <2 x i16> splat (i16 5))
  %r = shl <2 x i16> %funnel, splat (i16 8)
  ret <2 x i16> %r
}

; After the legalizer, the first shift is narrowed to 16 bits, and its amount is not.
define i32 @late_narrow_shift(i32 %a) {
  %shifted = shl i32 %a, 8
  %x = trunc i32 %shifted to i8
  %n = trunc i32 %a to i8
  %byte = lshr i8 %x, %n
  %r = zext i8 %byte to i32
  ret i32 %r
}

; After the legalizer, a select of constants becomes a shift by an amount of 64 bits.
define i64 @late_wide_shift(i64 %a) {
  %more = add nuw i64 %a, 3
  %difference = call i64 @llvm.ssub.sat.i64(i64 %more, i64 %a)
  %r = and i64 %difference, 2
  ret i64 %r
}

; The two are computed together in 32 bits, and the instruction right behind them reads the remainder.
define i16 @remainder_read_at_once(i16 %a, i16 %b) {
  %remainder = srem i16 %a, -32768
  %sum = add i16 %remainder, %b
  %quotient = sdiv i16 %a, -32768
  %r = xor i16 %sum, %quotient
  ret i16 %r
}

; On gfx90a the odd columns are summed apart, and the last one has no product.
define i64 @high_product(i64 %a, i64 %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %product = mul i128 %x, %y
  %high = lshr i128 %product, 64
  %r = trunc i128 %high to i64
  ret i64 %r
}

; The bounds compare as equal, but are in the wrong order for a median.
define float @between_zeros(float %a) {
  %above = call float @llvm.maxnum.f32(float %a, float 0.0)
  %r = call float @llvm.minimum.f32(float %above, float -0.0)
  ret float %r
}

; With 16-bit registers, the extension of a truncated bit asks for a whole one.
define i32 @extended_bit(i32 %a, i32 %b) {
  %bit = trunc i32 %a to i1
  %opposite = select i1 %bit, i32 0, i32 1
  %r = call i32 @llvm.smax.i32(i32 %opposite, i32 %b)
  ret i32 %r
}

define <2 x i16> @extended_bits(<2 x i16> %a) {
  %bits = trunc <2 x i16> %a to <2 x i1>
  %r = select <2 x i1> %bits, <2 x i16> splat (i16 2), <2 x i16> zeroinitializer
  ret <2 x i16> %r
}
