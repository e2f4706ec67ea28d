; RUN: POCL_SKIP_PASSES=vector-costs run_passes $test 4x1x1 form-work-groups vectorise
; RUN(OFF): POCL_SKIP_PASSES=vector-costs,vectorise-work-items run_passes $test 4x1x1 form-work-groups vectorise
; RUN(OFF): POCL_SKIP_PASSES=vector-costs run_passes $test 0x0x0 form-work-groups vectorise
; RUN(WHY): POCL_SKIP_PASSES=vector-costs POCL_VECTORIZER_REMARKS=1 run_passes $test 4x1x1 form-work-groups vectorise

; OFF-NOT: <4 x
; OFF: attributes
@_local_id_x = external constant i64
@_group_id_x = external constant i64
declare void @unknown()

; The counter stays scalar, and nothing needs a mask.
; CHECK-LABEL: @even_loop(
; CHECK-NOT: <4 x i1>
; CHECK-DAG: phi i32
; CHECK-DAG: phi <4 x float>
; CHECK-NOT: <4 x i1>
; CHECK: store <4 x float>
; WHY: even_loop, region 0: work-items vectorised, 4 at a time
define spir_kernel void @even_loop(ptr %a, i32 %n) #0 {
entry:
  %id = load i64, ptr @_local_id_x
  %own = getelementptr float, ptr %a, i64 %id
  %first = load float, ptr %own
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %x = phi float [ %first, %entry ], [ %square, %loop ]
  %square = fmul float %x, %x
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  store float %square, ptr %own
  ret void
}

; Each lane keeps the count at which it left.
; CHECK-LABEL: @uneven_loop(
; CHECK: phi <4 x i1>
; CHECK: select <4 x i1> %{{.*}}, <4 x i32>
; CHECK: store <4 x i32>
define spir_kernel void @uneven_loop(ptr %a) #0 {
entry:
  %id = load i64, ptr @_local_id_x
  %own = getelementptr i32, ptr %a, i64 %id
  %n = load i32, ptr %own
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i32 %i, 3
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  store i32 %i.next, ptr %own
  ret void
}

; An inactive lane neither divides by zero nor stores.
; CHECK-LABEL: @division_under_a_branch(
; CHECK: [[DIVISOR:%.*]] = select <4 x i1> %{{.*}}, <4 x i64> %{{.*}}, <4 x i64> <i64 1,
; CHECK: udiv <4 x i64> %{{.*}}, [[DIVISOR]]
; CHECK: @llvm.masked.store.v4i64
define spir_kernel void @division_under_a_branch(ptr %a, i64 %n) #0 {
entry:
  %id = load i64, ptr @_local_id_x
  %own = getelementptr i64, ptr %a, i64 %id
  %x = load i64, ptr %own
  %zero = icmp eq i64 %x, 0
  br i1 %zero, label %done, label %divide
divide:
  %quotient = udiv i64 %n, %x
  store i64 %quotient, ptr %own
  br label %done
done:
  ret void
}

; If a bounds check diverges, the lanes fall back to scalar code, so the rest needs no mask.
; CHECK-LABEL: @bounds_check(
; CHECK-NOT: masked
; CHECK: store <4 x i32>
; CHECK-NOT: masked
; CHECK: one_at_a_time:
define spir_kernel void @bounds_check(ptr %a, i64 %n) #0 {
entry:
  %local = load i64, ptr @_local_id_x
  %group = load i64, ptr @_group_id_x
  %start = shl i64 %group, 2
  %id = add i64 %start, %local
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %work, label %done
work:
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %own
  br label %done
done:
  ret void
}

; After a store they cannot fall back, so the branch needs a mask.
; CHECK-LABEL: @bounds_check_after_a_store(
; CHECK: @llvm.masked.store.v4i32
define spir_kernel void @bounds_check_after_a_store(ptr %a, ptr %b, i64 %n) #0 {
entry:
  %local = load i64, ptr @_local_id_x
  %group = load i64, ptr @_group_id_x
  %start = shl i64 %group, 2
  %id = add i64 %start, %local
  %other = getelementptr i16, ptr %b, i64 %id
  store i16 2, ptr %other
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %work, label %done
work:
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %own
  br label %done
done:
  ret void
}

; WHY: lock, region 0: work-items left to LLVM: a loop may wait for another work-item
define spir_kernel void @lock(ptr %a) #0 {
entry:
  br label %loop
loop:
  %old = atomicrmw xchg ptr %a, i32 1 acquire
  %taken = icmp ne i32 %old, 0
  br i1 %taken, label %loop, label %done
done:
  store atomic i32 0, ptr %a release, align 4
  ret void
}

; WHY: volatile, region 0: work-items left to LLVM: a loop may wait for another work-item
define spir_kernel void @volatile(ptr %a) #0 {
entry:
  br label %loop
loop:
  %flag = load volatile i1, ptr %a
  br i1 %flag, label %loop, label %done
done:
  ret void
}

; WHY: call, region 0: work-items left to LLVM: it has a call with effects
define spir_kernel void @call() #0 {
  call void @unknown()
  ret void
}

; WHY: old_cpu, region 0: work-items vectorised
; WHY: ModuleID
define spir_kernel void @old_cpu(ptr %a) "target-cpu"="x86-64" {
  store i32 0, ptr %a
  ret void
}

attributes #0 = { "target-cpu"="haswell" }
