; RUN: run_passes $test 64x1x1 form-work-groups narrow-indices
; RUN(FAST): run_passes $test 64x1x1 form-work-groups second
; RUN(OFF): POCL_SKIP_PASSES=narrow-indices run_passes $test 64x1x1 form-work-groups narrow-indices

; OFF-NOT: sext
@_local_id_x = external constant i64

; CHECK-LABEL: @shifted_terms(
; CHECK: shl i32 %{{.*}}, 6
; CHECK: sub i32 %{{.*}}, 1
; CHECK: sext i32
; CHECK-NOT: ashr
; FAST-LABEL: @shifted_terms(
; FAST: store <8 x i32>
define spir_kernel void @shifted_terms(ptr %a, i64 %group) {
  %id = load i64, ptr @_local_id_x
  %own = shl i64 %id, 32
  %first = shl i64 %group, 38
  %sum = add i64 %own, %first
  %before = sub i64 %sum, 4294967296
  %index = ashr i64 %before, 32
  %element = getelementptr inbounds i32, ptr %a, i64 %index
  store i32 1, ptr %element
  ret void
}

; The lower halves may carry.
; CHECK-LABEL: @lower_half(
; CHECK-NOT: sext
define spir_kernel void @lower_half(ptr %a, i64 %group) {
  %id = load i64, ptr @_local_id_x
  %own = shl i64 %id, 31
  %first = shl i64 %group, 31
  %sum = add i64 %own, %first
  %index = ashr i64 %sum, 32
  store i64 %index, ptr %a
  ret void
}
