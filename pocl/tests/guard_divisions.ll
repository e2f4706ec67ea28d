; RUN: run_passes $test 0x0x0 program

; CHECK-LABEL: @by_zero(
; CHECK: ret i32 %x
define i32 @by_zero(i32 %x) {
  %quotient = sdiv i32 %x, 0
  ret i32 %quotient
}

; CHECK-LABEL: @least_by_minus_one(
; CHECK: ret i32 -2147483648
define i32 @least_by_minus_one() {
  %quotient = sdiv i32 -2147483648, -1
  ret i32 %quotient
}

; CHECK-LABEL: @by_anything(
; CHECK: [[DIVISOR:%[0-9a-z.]+]] = {{.*}}umax{{.*}}%d
; CHECK: urem <4 x i32> %x, [[DIVISOR]]
define <4 x i32> @by_anything(<4 x i32> %x, <4 x i32> %d) {
  %rest = urem <4 x i32> %x, %d
  ret <4 x i32> %rest
}

; CHECK-LABEL: @by_seven(
; CHECK-NEXT: sdiv i32 %x, 7
define i32 @by_seven(i32 %x) {
  %quotient = sdiv i32 %x, 7
  ret i32 %quotient
}
