; RUN: run_passes $test 64x1x1 first
; RUN(OFF): POCL_SKIP_PASSES=unroll-short-loops run_passes $test 64x1x1 first

@_local_id_x = external constant i64

; CHECK-LABEL: @short(
; CHECK-COUNT-5: load float
; OFF-LABEL: @short(
; OFF: phi float
; OFF-LABEL: @long(
define spir_kernel void @short(ptr %a, i64 %n) {
entry:
  %id = load i64, ptr @_local_id_x
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %index = add i64 %i, %id
  %element = getelementptr inbounds float, ptr %a, i64 %index
  %value = load float, ptr %element
  %sum.next = fadd float %sum, %value
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 5
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  %own = getelementptr inbounds float, ptr %a, i64 %id
  store float %sum.next, ptr %own
  ret void
}

; CHECK-LABEL: @long(
; CHECK: phi float
define spir_kernel void @long(ptr %a, i64 %n) {
entry:
  %id = load i64, ptr @_local_id_x
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %index = add i64 %i, %id
  %element = getelementptr inbounds float, ptr %a, i64 %index
  %value = load float, ptr %element
  %sum.next = fadd float %sum, %value
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 33
  br i1 %more, label %loop, label %done
done:
  %own = getelementptr inbounds float, ptr %a, i64 %id
  store float %sum.next, ptr %own
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
