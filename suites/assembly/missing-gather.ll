; RUN: not llc -global-isel -mtriple=amdgcn -mcpu=gfx1100 < %s 2>&1 | FileCheck %s
; RUN: not llc -global-isel -mtriple=amdgcn -mcpu=gfx90a < %s 2>&1 | FileCheck %s

; GFX11 dropped most gathers with offsets, and gfx90a has none.
; CHECK: LLVM ERROR: cannot select: {{.*}}llvm.amdgcn.image.gather4.l.o.2d
define amdgpu_ps <4 x float> @gather(<8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 %o, float %x, float %y) {
  %v = call <4 x float> @llvm.amdgcn.image.gather4.l.o.2d.v4f32.f32(i32 2, i32 %o, float %x, float %y, float 1.0,
      <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret <4 x float> %v
}
