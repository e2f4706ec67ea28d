; RUN: run_passes $test 0x0x0 instcombine
; RUN: run_passes $test 0x0x0 program
; RUN(OFF): POCL_SKIP_PASSES=guard-vector-loops run_passes $test 0x0x0 instcombine

; CHECK-LABEL: @from_one(
; CHECK: sub {{.*}}<4 x i32> <i32 1,
; CHECK-NOT: asm
; OFF-LABEL: @from_one(
; OFF: add i32 %{{.*}}, -1
define i32 @from_one(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %v = phi <4 x i32> [ zeroinitializer, %entry ], [ %v.next, %loop ]
  %v.next = sub <4 x i32> <i32 1, i32 1, i32 1, i32 1>, %v
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  %lane = extractelement <4 x i32> %v, i32 3
  ret i32 %lane
}

; Only instcombine itself makes this a subtraction of a vector PHI node.
; CHECK-LABEL: @disguised(
; CHECK: sub <4 x i8> zeroinitializer,
; CHECK-NOT: asm
define i8 @disguised(i32 %n, <4 x i8> %first) {
entry:
  %start = bitcast <4 x i8> %first to i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %packed = phi i32 [ %start, %entry ], [ %packed.next, %loop ]
  %v = bitcast i32 %packed to <4 x i8>
  %v.next = mul <4 x i8> %v, <i8 -1, i8 -1, i8 -1, i8 -1>
  %packed.next = bitcast <4 x i8> %v.next to i32
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  %lane = extractelement <4 x i8> %v, i32 3
  ret i8 %lane
}
