; A little of everything that the parser knows. Café.
target triple = "amdgcn-amd-amdhsa"
%pair = type { i32, <2 x half> }
@shared = internal addrspace(3) global [4 x i32] poison, align 16
@text = addrspace(4) constant [3 x i8] c"a\0A\00"

define float @mix(float %a, half inreg %h, i1 zeroext %c) #0 {
  %w = fpext half %h to float
  %m = call nnan float @llvm.fma.f32(float %a, float %w, float 0x3FF8000000000000)
  %s = select i1 %c, float %m, float -1.0
  ret float %s
}

define amdgpu_kernel void @sum(ptr addrspace(1) noalias %out, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds %pair, ptr addrspace(1) %out, i32 %i, i32 1
  %v = load <2 x half>, ptr addrspace(1) %p, align 4, !nontemporal !0
  %t = shufflevector <2 x half> %v, <2 x half> <half 0xH3C00, half undef>, <2 x i32> <i32 1, i32 2>
  store volatile <2 x half> %t, ptr addrspace(1) %p
  %old = atomicrmw add ptr addrspace(3) @shared, i32 1 syncscope("agent") monotonic
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %"the end"
"the end":
  ret void
}

declare float @llvm.fma.f32(float, float, float)
attributes #0 = { nounwind "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
!0 = !{i32 1}
