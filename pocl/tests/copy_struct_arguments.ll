; RUN: run_passes $test 64x1x1 form-work-groups
; RUN(OFF): POCL_SKIP_PASSES=copy-struct-arguments run_passes $test 64x1x1 form-work-groups

; OFF-NOT: memcpy
declare void @read(ptr nocapture readonly)
declare void @keep(ptr)

; The copy is made inside the work-item loop.
; CHECK-LABEL: @written(
; CHECK: %x = phi
; CHECK: call void @llvm.memcpy{{.*}} %s.own, {{.*}} %s, i64 16
; CHECK: store i32 1, ptr %s.own
define spir_kernel void @written(ptr byval([4 x i32]) align 4 %s) {
  store i32 1, ptr %s
  ret void
}

; CHECK-LABEL: @escapes(
; CHECK: call void @keep(ptr %s.own)
define spir_kernel void @escapes(ptr byval([4 x i32]) align 4 %s) {
  call void @keep(ptr %s)
  ret void
}

; CHECK-LABEL: @only_read(
; CHECK-NOT: alloca
define spir_kernel void @only_read(ptr byval([4 x i32]) align 4 %s) {
  %value = load i32, ptr %s
  call void @read(ptr %s)
  ret void
}
