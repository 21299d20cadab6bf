; RUN: llc %{subtarget} -global-isel -verify-machineinstrs < %s | FileCheck %s %{prefixes}

; The base alone selects the aperture, so an offset is folded only if the base lies in the same object.
; llc 21 folds both. GFX10.1 folds neither.

; CHECK-LABEL: anywhere:
; CHECK: flat_load_{{dword|b32}} v0, v[0:1]{{$}}
define i32 @anywhere(ptr %p) {
  %q = getelementptr i32, ptr %p, i32 1
  %v = load i32, ptr %q
  ret i32 %v
}

; CHECK-LABEL: in_bounds:
; GFX9: flat_load_dword v0, v[0:1] offset:4
; GFX10: flat_load_dword v0, v[0:1]{{$}}
; GFX12: flat_load_b32 v0, v[0:1] offset:4
define i32 @in_bounds(ptr %p) {
  %q = getelementptr inbounds i32, ptr %p, i32 1
  %v = load i32, ptr %q
  ret i32 %v
}

; CHECK-LABEL: reassociated:
; CHECK: flat_load_{{dword|b32}} v0, v[0:1]{{$}}
define i32 @reassociated(ptr %p, i64 %n) {
  %q = getelementptr inbounds i8, ptr %p, i64 8
  %r = getelementptr inbounds i8, ptr %q, i64 %n
  %v = load i32, ptr %r
  ret i32 %v
}
