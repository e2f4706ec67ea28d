; RUN: run_passes $test 64x1x1 plain-local-atomics
; RUN(OFF): POCL_SKIP_PASSES=plain-local-atomics run_passes $test 64x1x1 plain-local-atomics

; OFF-COUNT-3: atomicrmw
; CHECK: load i32, ptr %bin
; CHECK: store i32 %{{.*}}, ptr %bin
; CHECK: atomicrmw add ptr %global
; CHECK: atomicrmw add ptr %either
define spir_kernel void @count(ptr %global, ptr %local, i64 %i, i1 %c) !kernel_arg_addr_space !{i32 1, i32 3, i32 0, i32 0} {
  %bin = getelementptr i32, ptr %local, i64 %i
  %first = atomicrmw add ptr %bin, i32 1 acq_rel
  %second = atomicrmw add ptr %global, i32 1 acq_rel
  %either = select i1 %c, ptr %local, ptr %global
  %third = atomicrmw add ptr %either, i32 1 acq_rel
  ret void
}
