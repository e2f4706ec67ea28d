; RUN: POCL_SKIP_PASSES=vector-costs run_passes $test 4x1x1 form-work-groups vectorise
; RUN(FEATURES): run_passes $test 4x1x1 form-work-groups second

; FEATURES: "target-features"="+fast-gather
@_local_id_x = external constant i64

; CHECK-LABEL: @looked_up(
; CHECK: load <4 x i32>
; CHECK: @llvm.masked.gather.v4f32
define spir_kernel void @looked_up(ptr %a, ptr %table) #0 {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr i32, ptr %a, i64 %id
  %index = load i32, ptr %own
  %wide = sext i32 %index to i64
  %entry = getelementptr float, ptr %table, i64 %wide
  %value = load float, ptr %entry
  store float %value, ptr %own
  ret void
}

; The load of every other element ends with the last one that is wanted: seven in all.
; CHECK-LABEL: @every_other(
; CHECK: load <4 x i32>
; CHECK: getelementptr i8, ptr %{{.*}}, i64 12
; CHECK-NEXT: load <4 x i32>
; CHECK-NEXT: shufflevector {{.*}} <i32 0, i32 2, i32 5, i32 7>
; A store with gaps writes nothing between.
; CHECK-COUNT-4: store i32
define spir_kernel void @every_other(ptr %a, ptr %b) #0 {
  %id = load i64, ptr @_local_id_x
  %from = getelementptr [2 x i32], ptr %a, i64 %id
  %value = load i32, ptr %from
  %to = getelementptr [2 x i32], ptr %b, i64 %id
  store i32 %value, ptr %to
  ret void
}

; CHECK-LABEL: @neighbours(
; CHECK: store <8 x i32>
define spir_kernel void @neighbours(ptr %a, i32 %x) #0 {
  %id = load i64, ptr @_local_id_x
  %first = getelementptr [2 x i32], ptr %a, i64 %id
  %second = getelementptr i32, ptr %first, i64 1
  store i32 %x, ptr %first
  store i32 7, ptr %second
  ret void
}

; CHECK-LABEL: @neighbours_round_a_load(
; CHECK-NOT: store <8 x i32>
define spir_kernel void @neighbours_round_a_load(ptr %a, ptr %b) #0 {
  %id = load i64, ptr @_local_id_x
  %first = getelementptr [2 x i32], ptr %a, i64 %id
  %second = getelementptr i32, ptr %first, i64 1
  store i32 7, ptr %first
  %x = load i32, ptr %b
  store i32 %x, ptr %second
  ret void
}

; An index that may wrap around is tested first.
; CHECK-LABEL: @narrow_index(
; CHECK: icmp ule i8
; CHECK: store <4 x i32>
; CHECK: each_lane
define spir_kernel void @narrow_index(ptr %a, i8 %start) #0 {
  %id = load i64, ptr @_local_id_x
  %low = trunc i64 %id to i8
  %index = add i8 %low, %start
  %wide = zext i8 %index to i64
  %own = getelementptr i32, ptr %a, i64 %wide
  store i32 1, ptr %own
  ret void
}

; Each lane has an array of its own, and their elements are interleaved.
; CHECK-LABEL: @private_array(
; CHECK: alloca [160 x i8]
; CHECK: store <4 x i32>
; CHECK: load <4 x i32>
define spir_kernel void @private_array(ptr %a, i64 %i, i64 %j) #0 {
  %array = alloca [10 x i32], align 4
  %id = load i64, ptr @_local_id_x
  %low = trunc i64 %id to i32
  %to = getelementptr i32, ptr %array, i64 %i
  store i32 %low, ptr %to, align 4
  %from = getelementptr i32, ptr %array, i64 %j
  %value = load i32, ptr %from, align 4
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 %value, ptr %own
  ret void
}

; CHECK-LABEL: @vector_type(
; CHECK-COUNT-2: fmul <4 x double>
; CHECK-COUNT-4: store <2 x double>
define spir_kernel void @vector_type(ptr %a) #0 {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr <2 x double>, ptr %a, i64 %id
  %x = load <2 x double>, ptr %own
  %square = fmul <2 x double> %x, %x
  store <2 x double> %square, ptr %own
  ret void
}

; The step is likely to be 1, but that is tested.
; CHECK-LABEL: @step_as_argument(
; CHECK: icmp eq <4 x i64>
; CHECK: load <4 x i32>
; CHECK: @llvm.masked.gather.v4i32
define spir_kernel void @step_as_argument(ptr %a, ptr %b, i64 %step) #0 {
  %id = load i64, ptr @_local_id_x
  %index = mul i64 %id, %step
  %from = getelementptr i32, ptr %a, i64 %index
  %value = load i32, ptr %from
  %own = getelementptr i32, ptr %b, i64 %id
  store i32 %value, ptr %own
  ret void
}

; CHECK-LABEL: @looked_up_vectors(
; CHECK-COUNT-4: load <4 x float>
; CHECK: shufflevector {{.*}} <i32 0, i32 4, i32 1, i32 5>
; CHECK: shufflevector {{.*}} <i32 2, i32 3, i32 6, i32 7>
define spir_kernel void @looked_up_vectors(ptr %a, ptr %table) #0 {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr i32, ptr %a, i64 %id
  %index = load i32, ptr %own
  %entry = getelementptr <4 x float>, ptr %table, i32 %index
  %vector = load <4 x float>, ptr %entry
  %second = extractelement <4 x float> %vector, i64 1
  store float %second, ptr %own
  ret void
}

; CHECK-LABEL: @long_steps(
; CHECK: call void @llvm.prefetch
define spir_kernel void @long_steps(ptr %a, i64 %step, i32 %n) #0 {
entry:
  %id = load i64, ptr @_local_id_x
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %index = phi i64 [ %id, %entry ], [ %index.next, %loop ]
  %own = getelementptr i32, ptr %a, i64 %index
  store i32 %i, ptr %own
  %index.next = add i64 %index, %step
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

attributes #0 = { "target-cpu"="haswell" }
