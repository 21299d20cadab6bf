; RUN: llc -global-isel -mtriple=amdgcn -mcpu=gfx900 -stop-after=irtranslator < %s | FileCheck %s --check-prefix=BYPASS
; RUN: llc -global-isel -mtriple=amdgcn -mcpu=gfx900 -stop-after=irtranslator -amdgpu-bypass-slow-div=0 < %s | FileCheck %s --check-prefix=PLAIN

; A 64-bit division looks first whether its operands fit 32 bits.

; BYPASS-LABEL: name: quotient
; BYPASS: G_CONSTANT i64 -4294967296
; BYPASS-DAG: (s32) = G_UDIV
; BYPASS-DAG: (s64) = G_SDIV
; PLAIN-LABEL: name: quotient
; PLAIN-NOT: G_UDIV
; PLAIN: (s64) = G_SDIV
; PLAIN-NOT: G_UDIV
define i64 @quotient(i64 %x, i64 %y) {
  %q = sdiv i64 %x, %y
  ret i64 %q
}
