; RUN: run_passes $test 0x0x0 program
; RUN(OFF): POCL_SKIP_PASSES=protect-shared-memory run_passes $test 0x0x0 program

@local_scalar.x = internal global i32 undef
declare void @_Z7barrierj(i32) convergent nounwind
declare i32 @_Z10atomic_incPU8CLglobalVi(ptr) convergent nounwind

; CHECK-LABEL: @local_scalar(
; CHECK: @_Z7barrierj
; CHECK: load i32, ptr @local_scalar.x
; OFF-LABEL: @local_scalar(
; OFF-NOT: load
define spir_kernel void @local_scalar(ptr %a, i32 %n) norecurse {
  store i32 %n, ptr @local_scalar.x
  call void @_Z7barrierj(i32 1)
  %value = load i32, ptr @local_scalar.x
  store i32 %value, ptr %a
  ret void
}

define internal void @helper() convergent {
  call void @_Z7barrierj(i32 1)
  ret void
}

; CHECK-LABEL: @restricted(
; CHECK: @_Z7barrierj
; CHECK: load i32
define i32 @restricted(ptr noalias %a) !kernel_arg_access_qual !{} {
  store i32 1, ptr %a
  call void @helper()
  %value = load i32, ptr %a
  ret i32 %value
}

; CHECK-LABEL: @no_barrier(ptr noalias
define spir_kernel void @no_barrier(ptr noalias %a) {
  %old = call i32 @_Z10atomic_incPU8CLglobalVi(ptr %a)
  ret void
}
