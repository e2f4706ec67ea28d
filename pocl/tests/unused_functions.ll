; RUN: run_passes $test 64x1x1 program
; RUN(LARGE): run_passes <(cat $test; seq -f 'define void @unused%g() { ret void }' 21000) 64x1x1 program

define i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}

; If most of the program is unused, inlining is put off until the launch.
; CHECK: store i32 6
; LARGE: call i32 @twice
define spir_kernel void @k(ptr %a) {
  %value = call i32 @twice(i32 3)
  store i32 %value, ptr %a
  ret void
}
