; RUN: run_passes $test 64x1x1 first
; RUN(OFF): POCL_SKIP_PASSES=fix-image-formats run_passes $test 64x1x1 first

define internal i32 @format_of(ptr %image) noinline {
  %field = getelementptr i8, ptr %image, i64 8
  %format = load i32, ptr %field
  ret i32 %format
}

; CHECK-LABEL: @known(
; CHECK: store volatile i32 4306, ptr %out
; CHECK: store volatile i64 18, ptr %out
; OFF-LABEL: @known(
; OFF: call {{.*}} @format_of
define spir_kernel void @known(ptr %image, ptr %sampler, ptr %out) !clbootstrap.launch_constants !{!0, !1} {
  %format = call i32 @format_of(ptr %image)
  store volatile i32 %format, ptr %out
  %bits = ptrtoint ptr %sampler to i64
  store volatile i64 %bits, ptr %out
  ret void
}

; The descriptor is not copied if the image's address escapes.
; CHECK-LABEL: @escapes(
; CHECK-NOT: 4306
; CHECK: ret void
define spir_kernel void @escapes(ptr %image, ptr %out) !clbootstrap.launch_constants !{!0} {
  %format = call i32 @format_of(ptr %image)
  store volatile i32 %format, ptr %out
  store volatile ptr %image, ptr %out
  ret void
}

!0 = !{i64 0, i64 8, i64 16, i64 4306, i64 0}
!1 = !{i64 1, i64 0, i64 0, i64 18, i64 0}
