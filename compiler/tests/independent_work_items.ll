; RUN: run_passes $test 64x1x1 form-work-groups independent-work-items
; RUN(FAST): run_passes $test 64x1x1 form-work-groups second
; RUN(OFF): POCL_SKIP_PASSES=independent-work-items run_passes $test 64x1x1 form-work-groups second

; OFF-NOT: llvm.access.group
@_local_id_x = external constant i64
declare void @use(ptr)

; Vectorised with no test of whether the buffers overlap.
; CHECK-LABEL: @copy(
; CHECK: store i32 {{.*}} !llvm.access.group
; FAST-LABEL: @copy(
; FAST-NOT: memcheck
; FAST: store <8 x i32>
define spir_kernel void @copy(ptr %a, ptr %b) {
  %id = load i64, ptr @_local_id_x
  %from = getelementptr inbounds i32, ptr %a, i64 %id
  %to = getelementptr inbounds i32, ptr %b, i64 %id
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

; Nothing lies between the loads, so they may be merged.
; FAST-LABEL: @pairs(
; FAST: load <16 x i32>
define spir_kernel void @pairs(ptr %a, ptr %b) {
  %id = load i64, ptr @_local_id_x
  %even = getelementptr inbounds [2 x i32], ptr %a, i64 %id, i64 0
  %odd = getelementptr inbounds [2 x i32], ptr %a, i64 %id, i64 1
  %to = getelementptr inbounds i32, ptr %b, i64 %id
  %first = load i32, ptr %even
  %second = load i32, ptr %odd
  %sum = add i32 %first, %second
  store i32 %sum, ptr %to
  ret void
}

; None of the rest may be marked.
; CHECK-LABEL: @store_between_loads(
; CHECK-NOT: !llvm.access.group
define spir_kernel void @store_between_loads(ptr %a, ptr %b) {
  %id = load i64, ptr @_local_id_x
  %even = getelementptr inbounds [2 x i32], ptr %a, i64 %id, i64 0
  %odd = getelementptr inbounds [2 x i32], ptr %a, i64 %id, i64 1
  %other = getelementptr inbounds [2 x i32], ptr %b, i64 %id, i64 1
  %first = load i32, ptr %even
  store i32 1, ptr %other
  %second = load i32, ptr %odd
  ret void
}

define spir_kernel void @load_between_stores(ptr %a, ptr %b) {
  %id = load i64, ptr @_local_id_x
  %even = getelementptr inbounds [2 x i32], ptr %a, i64 %id, i64 0
  %odd = getelementptr inbounds [2 x i32], ptr %a, i64 %id, i64 1
  %other = getelementptr inbounds [2 x i32], ptr %b, i64 %id, i64 0
  store i32 1, ptr %even
  %value = load i32, ptr %other
  store i32 %value, ptr %odd
  ret void
}

; FAST-LABEL: @volatile_store(
; FAST-NOT: x i32>
; FAST: store volatile i32
define spir_kernel void @volatile_store(ptr %a) {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr inbounds i32, ptr %a, i64 %id
  store volatile i32 1, ptr %own
  ret void
}

; FAST-LABEL: @atomic_store(
; FAST-NOT: x i32>
; FAST: store atomic i32
define spir_kernel void @atomic_store(ptr %a) {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr inbounds i32, ptr %a, i64 %id
  store atomic i32 1, ptr %own monotonic, align 4
  ret void
}

define spir_kernel void @call(ptr %a) {
  call void @use(ptr %a)
  ret void
}

define spir_kernel void @private_array(ptr %a) {
  %array = alloca [4 x i64]
  %id = load i64, ptr @_local_id_x
  %index = and i64 %id, 3
  %element = getelementptr inbounds i64, ptr %array, i64 %index
  store i64 %id, ptr %element
  ret void
}

define spir_kernel void @private_array_by_a_stored_pointer(ptr %a) {
  %array = alloca [4 x i64]
  store ptr %array, ptr %a
  %again = load ptr, ptr %a
  store i64 1, ptr %again
  ret void
}

; The next work-item's load has been moved into this one's iteration.
define void @carried_load(ptr %a) {
entry:
  br label %loop
loop:
  %x = phi i64 [ 0, %entry ], [ %x.next, %loop ]
  %value = phi i32 [ 0, %entry ], [ %ahead, %loop ]
  %own = getelementptr inbounds i32, ptr %a, i64 %x
  store i32 %value, ptr %own
  %next = getelementptr inbounds i32, ptr %own, i64 1
  %ahead = load i32, ptr %next
  %x.next = add i64 %x, 1
  %more = icmp ult i64 %x.next, 64
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; The mark has come to another loop.
define void @other_count(ptr %a) {
entry:
  br label %loop
loop:
  %x = phi i64 [ 0, %entry ], [ %x.next, %loop ]
  store i64 %x, ptr %a
  %x.next = add i64 %x, 1
  %more = icmp ult i64 %x.next, 100
  br i1 %more, label %loop, label %done, !llvm.loop !1
done:
  ret void
}

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"clbootstrap.work_items", i64 64}
