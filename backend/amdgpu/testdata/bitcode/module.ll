target datalayout = "e-p:64:64-p3:32:32-p5:32:32-i64:64-A5-G1"

%pair = type { i16, [2 x float] }

@table = internal addrspace(4) constant [2 x %pair] [%pair { i16 -3, [2 x float] [float 1.5, float 0x7FF4000000000000] }, %pair zeroinitializer], align 8
@text = addrspace(1) global [3 x i8] c"a\0A\00", section "words"
@shared = internal addrspace(3) global [64 x i32] poison, align 16

declare hidden fastcc zeroext i8 @helper(i32 inreg, half)

define amdgpu_kernel void @kernel(ptr addrspace(1) noalias align 16 %out, i32 %n, <2 x float>) #0 {
entry:
  %slot = alloca [4 x i32], align 16, addrspace(5)
  %id = call range(i32 0, 64) i32 @llvm.amdgcn.workitem.id.x()
  switch i32 %n, label %loop [ i32 -1, label %done
                               i32 7, label %done ]

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds nuw [4 x i32], ptr addrspace(5) %slot, i32 0, i32 %i
  store volatile i32 %id, ptr addrspace(5) %at
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done

done:
  %1 = load float, ptr addrspace(4) getelementptr inbounds (i8, ptr addrspace(4) @table, i64 4), !invariant.load !0
  %2 = insertelement <2 x float> %0, float %1, i32 1
  %3 = shufflevector <2 x float> %2, <2 x float> <float 2.0, float -0.0>, <3 x i32> <i32 3, i32 poison, i32 1>
  %4 = extractelement <3 x float> %3, i32 2
  %5 = fdiv arcp afn float %4, 3.0
  %6 = fneg float %5
  %7 = fptrunc float %6 to half
  %8 = call fastcc i8 @helper(i32 inreg %n, half %7)
  %9 = atomicrmw umax ptr addrspace(3) @shared, i32 %id syncscope("workgroup") acq_rel
  %10 = cmpxchg weak ptr addrspace(1) %out, i32 %9, i32 5 monotonic acquire
  %11 = extractvalue { i32, i1 } %10, 1
  %12 = zext nneg i8 %8 to i128
  %13 = select i1 %11, i128 %12, i128 -18446744073709551617
  fence syncscope("agent") release
  store i128 %13, ptr addrspace(1) %out, align 16, !nontemporal !1
  call void asm sideeffect "; $0", "v"(i32 %id)
  ret void
}

attributes #0 = { nounwind "amdgpu-flat-work-group-size"="1,64" "amdgpu-no-queue-ptr" }

!0 = !{}
!1 = !{i32 1}
