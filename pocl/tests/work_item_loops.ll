; RUN: run_passes $test 64x1x1 form-work-groups
; RUN(GENERAL): POCL_SKIP_PASSES=uniform-barriers run_passes $test 64x1x1 form-work-groups
; RUN(ANYSIZE): run_passes $test 0x0x0 form-work-groups record-stack-need
; RUN(ALONE): run_passes $test 1x1x1 form-work-groups

; ANYSIZE: @clbootstrap_stack_bytes = constant [2 x i64] [i64 {{[0-9]+}}, i64 {{[1-9][0-9]*}}]
; ALONE-NOT: call void @pocl.barrier
; ALONE-NOT: work_items
@_local_id_x = external constant i64
@_group_id_x = external constant i64
declare void @pocl.barrier() noduplicate convergent
@_local_id_y = external constant i64
@unknown = external global i32

; A loaded value is saved in an array across the barrier. An index is rematerialised.
; CHECK-LABEL: @carries(
; CHECK: alloca [64 x i32]
; CHECK-NOT: alloca [
; CHECK-NOT: call void @pocl.barrier
; ANYSIZE-LABEL: @carries(
; ANYSIZE: alloca i32, i64 %
; ANYSIZE: %z = phi
; ANYSIZE: %y = phi
; ANYSIZE: %x = phi
define spir_kernel void @carries(ptr %a) {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr i32, ptr %a, i64 %id
  %next = getelementptr i32, ptr %own, i64 1
  %value = load i32, ptr %next
  call void @pocl.barrier()
  %square = mul i32 %value, %value
  store i32 %square, ptr %own
  ret void
}

; The counter has one copy, and the sum one array, though it is three values.
; CHECK-LABEL: @uniform_loop(
; CHECK: alloca [64 x i32]
; CHECK-NOT: alloca [
; CHECK-NOT: waiting_here
; GENERAL-LABEL: @uniform_loop(
; GENERAL: waiting_here
define spir_kernel void @uniform_loop(ptr %a, i32 %n) {
entry:
  %id = load i64, ptr @_local_id_x
  %own = getelementptr i32, ptr %a, i64 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  call void @pocl.barrier()
  %value = load i32, ptr %own
  %sum.next = add i32 %sum, %value
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  store i32 %sum.next, ptr %own
  ret void
}

; In a dimension of size 1, the local ID is uniform.
; CHECK-LABEL: @flat_dimension(
; CHECK-NOT: waiting_here
; ANYSIZE-LABEL: @flat_dimension(
; ANYSIZE: waiting_here
define spir_kernel void @flat_dimension(i64 %n) {
  %id = load i64, ptr @_local_id_y
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %wait, label %done
wait:
  call void @pocl.barrier()
  br label %done
done:
  ret void
}

; Work-items leave this loop at different times, for a barrier, so each needs its own counter and its own place.
; CHECK-LABEL: @uneven_loop(
; CHECK: alloca [64 x i64]
; CHECK: waiting_here
define spir_kernel void @uneven_loop(ptr %a) {
entry:
  %id = load i64, ptr @_local_id_x
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %first = icmp eq i64 %i, 0
  br i1 %first, label %wait, label %latch
wait:
  call void @pocl.barrier()
  br label %latch
latch:
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i, %id
  br i1 %more, label %loop, label %done
done:
  call void @pocl.barrier()
  ret void
}

; CHECK-LABEL: @counter_after_uneven_loop(
; CHECK: alloca [64 x i64]
define spir_kernel void @counter_after_uneven_loop(ptr %a) {
entry:
  %id = load i64, ptr @_local_id_x
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i, %id
  br i1 %more, label %loop, label %done
done:
  call void @pocl.barrier()
  store i64 %i, ptr %a
  ret void
}

; What all read from one address is uniform...
; CHECK-LABEL: @plain_load(
; CHECK-NOT: alloca [
define spir_kernel void @plain_load(ptr %a, ptr %b) {
  %value = load i32, ptr %a
  call void @pocl.barrier()
  store i32 %value, ptr %b
  ret void
}

; ...unless it is volatile, or may be under a lock, or is a variable of the runtime's that we do not know.
; CHECK-LABEL: @volatile_load(
; CHECK: alloca [64 x i32]
define spir_kernel void @volatile_load(ptr %a, ptr %b) {
  %value = load volatile i32, ptr %a
  call void @pocl.barrier()
  store i32 %value, ptr %b
  ret void
}

; CHECK-LABEL: @load_after_atomic(
; CHECK: alloca [64 x i32]
define spir_kernel void @load_after_atomic(ptr %a, ptr %b) {
  %old = atomicrmw xchg ptr %b, i32 1 acquire
  %value = load i32, ptr %a
  call void @pocl.barrier()
  store i32 %value, ptr %b
  ret void
}

; LLVM may have taken this load out of a condition, so that it races with the store.
; CHECK-LABEL: @load_beside_a_store(
; CHECK: alloca [64 x i32]
define spir_kernel void @load_beside_a_store(ptr %shared, ptr %b) !kernel_arg_addr_space !{i32 3, i32 1} {
  %id = load i64, ptr @_local_id_x
  %value = load i32, ptr %shared
  %own = getelementptr i32, ptr %shared, i64 %id
  store i32 1, ptr %own
  call void @pocl.barrier()
  store i32 %value, ptr %b
  ret void
}

; CHECK-LABEL: @unknown_variable(
; CHECK: alloca [64 x i32]
define spir_kernel void @unknown_variable(ptr %b) {
  %value = load i32, ptr @unknown
  call void @pocl.barrier()
  store i32 %value, ptr %b
  ret void
}

; Only a private array that outlives a region is kept for each work-item.
; CHECK-LABEL: @private_arrays(
; CHECK-DAG: %reused = alloca [100 x i32]
; CHECK-DAG: %kept = alloca [64 x [40 x i8]]
; CHECK-DAG: %lost = alloca [64 x [8 x i8]]
define spir_kernel void @private_arrays(ptr %a) {
  %reused = alloca [100 x i32], align 4
  %kept = alloca [10 x i32], align 4
  %lost = alloca [2 x i32], align 4
  store i32 1, ptr %reused
  store i32 2, ptr %kept
  store ptr %lost, ptr %a
  call void @pocl.barrier()
  %value = load i32, ptr %kept
  store i32 %value, ptr %a
  ret void
}

; Early returns keep the barriers uniform for the others, so the counter still has one copy.
; CHECK-LABEL: @early_return(
; CHECK-NOT: alloca [64 x i64]
; CHECK: waiting_here
; CHECK-NOT: dispatch
; GENERAL-LABEL: @early_return(
; GENERAL: dispatch
define spir_kernel void @early_return(ptr %a, i64 %n) {
entry:
  %id = load i64, ptr @_local_id_x
  %own = getelementptr i64, ptr %a, i64 %id
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  call void @pocl.barrier()
  store i64 %i, ptr %own
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The region between the barriers runs once for the group. It must not write the record of work-item 0, which
; has returned.
; CHECK-LABEL: @group_return_after_early_return(
; CHECK: [[RECORDS:%[0-9]+]] = alloca [64 x i32]
; CHECK-NOT: getelementptr {{.*}}[[RECORDS]], i64 0, i64 0{{$}}
; CHECK: {{^}}}
define spir_kernel void @group_return_after_early_return(ptr %a, i1 %stop) {
entry:
  %id = load i64, ptr @_local_id_x
  %first = icmp eq i64 %id, 0
  br i1 %first, label %done, label %decide
decide:
  call void @pocl.barrier()
  br i1 %stop, label %done, label %work
work:
  call void @pocl.barrier()
  %own = getelementptr i64, ptr %a, i64 %id
  store i64 1, ptr %own
  br label %done
done:
  ret void
}
