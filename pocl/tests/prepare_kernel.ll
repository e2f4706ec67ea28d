; RUN: run_passes $test 8x4x1 prepare-kernel

@_group_id_x = external constant i64
@_group_id_y = external constant i64
@_local_size_y = external constant i64
@_local_id_z = external constant i64
declare ptr @pocl.collective_scratch(i64, i32)

; CHECK-LABEL: @fixed(
; CHECK: add i64 4, 0
define i64 @fixed() !kernel_arg_access_qual !{} {
  %size = load i64, ptr @_local_size_y
  %id = load i64, ptr @_local_id_z
  %sum = add i64 %size, %id
  ret i64 %sum
}

; PoCL can replace only a plain load of such a variable.
; CHECK-LABEL: @chosen_address(
; CHECK: select i1 %first, ptr %{{.*}}, ptr %
define i64 @chosen_address(i1 %first) !kernel_arg_access_qual !{} {
  %address = select i1 %first, ptr @_group_id_x, ptr @_group_id_y
  %id = load i64, ptr %address
  ret i64 %id
}

; CHECK-LABEL: @collective(
; CHECK: alloca [48 x [4 x i8]]
; CHECK: call void @llvm.memset{{.*}} i8 0, i64 192
; CHECK: store
define spir_kernel void @collective() {
  %scratch = call ptr @pocl.collective_scratch(i64 4, i32 1)
  store i32 1, ptr %scratch
  ret void
}

; CHECK-LABEL: @impossible_case(
; CHECK-NOT: unreachable
; CHECK: ret i32 2
; CHECK-NOT: unreachable
define i32 @impossible_case(i32 %n) !kernel_arg_access_qual !{} {
  switch i32 %n, label %never [ i32 0, label %one
                                i32 1, label %two ]
one:
  ret i32 1
two:
  ret i32 2
never:
  unreachable
}
