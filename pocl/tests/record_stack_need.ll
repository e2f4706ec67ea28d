; RUN: run_passes $test 0x0x0 record-stack-need

; CHECK: @clbootstrap_stack_bytes = constant [2 x i64] [i64 2147487776, i64 0]

; CHECK-LABEL: @small(
; CHECK-NEXT: alloca
define void @small() {
  %array = alloca [1024 x i32]
  ret void
}

; CHECK-LABEL: @too_large(
; CHECK-NEXT: unreachable
define void @too_large() {
  %array = alloca [2147483648 x i8]
  ret void
}
