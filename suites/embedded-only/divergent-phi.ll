; RUN: llc %{subtarget} -global-isel -stop-after=regbankselect -verify-machineinstrs %s -o - | FileCheck %s

; Constants that meet behind a divergent branch differ between lanes. llc 21 keeps such a phi in a scalar register.

; CHECK: :vgpr(s32) = G_PHI
define i32 @constants_meet(i1 %c, ptr addrspace(1) %p) {
entry:
  br i1 %c, label %then, label %join
then:
  store i32 0, ptr addrspace(1) %p
  br label %join
join:
  %v = phi i32 [ 3, %entry ], [ 5, %then ]
  ret i32 %v
}
