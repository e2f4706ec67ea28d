; RUN: run_passes $test 1x1x1 second
; RUN(OFF): POCL_SKIP_PASSES=rare-calls run_passes $test 1x1x1 second

; The vector loop calls the function only if some lane needs it.
; CHECK-LABEL: @huge_ones(
; CHECK: fcmp ogt <[[N:[0-9]+]] x float>
; CHECK: @llvm.vector.reduce.or.v[[N]]i1
; CHECK-NEXT: br i1
; CHECK: call {{.*}}float @rarely_sin(float
; CHECK: store <[[N]] x float>
; CHECK-NOT: declare {{.*}}@rarely_sin.lanes
; OFF-LABEL: @huge_ones(
; OFF-NOT: x float>
; OFF: ret void
define void @huge_ones(ptr %a, i64 %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %element = getelementptr inbounds float, ptr %a, i64 %i
  %x = load float, ptr %element
  %usual = fdiv float 1.0, %x
  %huge = fcmp ogt float %x, 1.0e6
  br i1 %huge, label %rare, label %join
rare:
  %exact = call float @rarely_sin(float %x)
  br label %join
join:
  %result = phi float [ %usual, %loop ], [ %exact, %rare ]
  store float %result, ptr %element
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define internal float @rarely_sin(float %x) cold noinline nounwind willreturn memory(none) {
  %y = call float @llvm.sin.f32(float %x)
  ret float %y
}

declare float @llvm.sin.f32(float)

attributes #0 = { "target-cpu"="haswell" }
