; RUN: run_passes $test 32x1x1 prepare-kernel compare-whole-tiles
; RUN(OFF): POCL_SKIP_PASSES=compare-whole-tiles run_passes $test 32x1x1 prepare-kernel compare-whole-tiles

@_local_id_x = external constant i64

; CHECK-LABEL: @whole(
; CHECK: [[START:%.*]] = add i64 %start, 0
; CHECK: icmp ult i64 [[START]], %bound
; OFF-LABEL: @whole(
; OFF: icmp ult i64 %id, %bound
; OFF-LABEL: @smaller_tiles(
define spir_kernel void @whole(ptr %a, i64 %group, i64 %n) {
  %local = load i64, ptr @_local_id_x
  %start = shl i64 %group, 5
  %id = add i64 %start, %local
  %bound = and i64 %n, -32
  %inside = icmp ult i64 %id, %bound
  store i1 %inside, ptr %a
  ret void
}

; CHECK-LABEL: @smaller_tiles(
; CHECK: icmp ult i64 %id, %bound
define spir_kernel void @smaller_tiles(ptr %a, i64 %group, i64 %n) {
  %local = load i64, ptr @_local_id_x
  %start = shl i64 %group, 5
  %id = add i64 %start, %local
  %bound = and i64 %n, -16
  %inside = icmp ult i64 %id, %bound
  store i1 %inside, ptr %a
  ret void
}

; The first work-item of a group may be the last that passes.
; CHECK-LABEL: @or_equal(
; CHECK: icmp ule i64 %id, %bound
define spir_kernel void @or_equal(ptr %a, i64 %group, i64 %n) {
  %local = load i64, ptr @_local_id_x
  %start = shl i64 %group, 5
  %id = add i64 %start, %local
  %bound = and i64 %n, -32
  %inside = icmp ule i64 %id, %bound
  store i1 %inside, ptr %a
  ret void
}
