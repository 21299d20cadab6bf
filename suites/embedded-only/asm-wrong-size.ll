; RUN: not llc -global-isel -mtriple=amdgcn -mcpu=gfx900 < %s 2>&1 | FileCheck %s

; llc 21 prints this and aborts. Here it is a plain error.
; CHECK: LLVM ERROR: unable to translate instruction: call
define void @wide(i64 %v) {
  call void asm sideeffect "; $0", "{v0}"(i64 %v)
  ret void
}
