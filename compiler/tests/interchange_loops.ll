; RUN: run_passes $test 64x1x1 prepare-kernel interchange-loops
; RUN(FAST): run_passes $test 64x1x1 form-work-groups second
; RUN(OFF): POCL_SKIP_PASSES=interchange-loops run_passes $test 64x1x1 form-work-groups second
; RUN(OFF): run_passes $test 4x16x1 form-work-groups second

; OFF-NOT: fadd <
@_local_id_x = external constant i64

; CHECK-LABEL: @neighbours(
; CHECK: call void @pocl.barrier
; FAST-LABEL: @neighbours(
; FAST: fadd <8 x float>
define spir_kernel void @neighbours(ptr %a, i64 %n) {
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
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  %own = getelementptr inbounds float, ptr %a, i64 %id
  store float %sum.next, ptr %own
  ret void
}

; None of the rest may get a barrier.
; CHECK-LABEL: @uneven(
; CHECK-NOT: call void @pocl.barrier
define spir_kernel void @uneven(ptr %a, i64 %n) {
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
  %more = icmp ult i64 %i.next, %id
  br i1 %more, label %loop, label %done
done:
  %own = getelementptr inbounds float, ptr %a, i64 %id
  store float %sum.next, ptr %own
  ret void
}

define spir_kernel void @bound_from_memory(ptr %a, i64 %n) {
entry:
  %id = load i64, ptr @_local_id_x
  %bound = load i64, ptr %a
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %index = add i64 %i, %id
  %element = getelementptr inbounds float, ptr %a, i64 %index
  %value = load float, ptr %element
  %sum.next = fadd float %sum, %value
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %bound
  br i1 %more, label %loop, label %done
done:
  %own = getelementptr inbounds float, ptr %a, i64 %id
  store float %sum.next, ptr %own
  ret void
}

define spir_kernel void @under_a_lock(ptr %a, i64 %n) {
entry:
  %id = load i64, ptr @_local_id_x
  %old = atomicrmw xchg ptr %a, i32 1 acquire
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %index = add i64 %i, %id
  %element = getelementptr inbounds float, ptr %a, i64 %index
  %value = load float, ptr %element
  %sum.next = fadd float %sum, %value
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  %own = getelementptr inbounds float, ptr %a, i64 %id
  store float %sum.next, ptr %own
  ret void
}

define spir_kernel void @strided(ptr %a, i64 %n) {
entry:
  %id = load i64, ptr @_local_id_x
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %index = mul i64 %i, %id
  %element = getelementptr inbounds float, ptr %a, i64 %index
  %value = load float, ptr %element
  %sum.next = fadd float %sum, %value
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  %own = getelementptr inbounds float, ptr %a, i64 %id
  store float %sum.next, ptr %own
  ret void
}
