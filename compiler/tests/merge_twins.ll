; RUN: run_passes $test 0x0x0 merge-twins
; RUN(OFF): POCL_SKIP_PASSES=merge-twins run_passes $test 0x0x0 merge-twins

; OFF-COUNT-3: phi i32

; Only one twin promises not to overflow.
; CHECK-LABEL: @same(
; CHECK: join:
; CHECK-NEXT: mul i32 %a, %b
define i32 @same(i1 %c, i32 %a, i32 %b, ptr %p) !kernel_arg_access_qual !{} {
  br i1 %c, label %left, label %right
left:
  %one = mul nsw i32 %a, %b
  br label %join
right:
  %other = mul i32 %a, %b
  br label %join
join:
  %value = phi i32 [ %one, %left ], [ %other, %right ]
  ret i32 %value
}

; CHECK-LABEL: @other_operand(
; CHECK: phi i32
define i32 @other_operand(i1 %c, i32 %a, i32 %b, ptr %p) !kernel_arg_access_qual !{} {
  br i1 %c, label %left, label %right
left:
  %one = mul i32 %a, %b
  br label %join
right:
  %other = mul i32 %a, %a
  br label %join
join:
  %value = phi i32 [ %one, %left ], [ %other, %right ]
  ret i32 %value
}

; CHECK-LABEL: @loads(
; CHECK: phi i32
define i32 @loads(i1 %c, i32 %a, i32 %b, ptr %p) !kernel_arg_access_qual !{} {
  br i1 %c, label %left, label %right
left:
  %one = load i32, ptr %p
  br label %join
right:
  %other = load i32, ptr %p
  br label %join
join:
  %value = phi i32 [ %one, %left ], [ %other, %right ]
  ret i32 %value
}
