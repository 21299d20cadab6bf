; RUN: llc %{subtarget} -global-isel -verify-machineinstrs < %s | FileCheck %s

; Inline assembly that names vcc gets both halves, also where a wave has 32 lanes.

; CHECK: ; def vcc{{$}}
; CHECK: ; use vcc{{$}}
define void @both_halves() {
  %pair = call i64 asm sideeffect "; def $0", "={vcc}"()
  call void asm sideeffect "; use $0", "{vcc}"(i64 %pair)
  ret void
}
