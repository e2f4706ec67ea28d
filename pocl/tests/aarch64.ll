; NEON has vectors of 128 bits, and neither masked accesses nor gathers.
; RUN: POCL_SKIP_PASSES=vector-costs run_passes $test 4x1x1 form-work-groups vectorise
; RUN(SVE): sed 's/"generic"/"neoverse-v2"/' $test | POCL_SKIP_PASSES=vector-costs run_passes - 4x1x1 form-work-groups vectorise
; RUN(WIDTH): POCL_VECTORIZER_REMARKS=1 run_passes $test 64x1x1 form-work-groups vectorise
; RUN(CODE): run_passes $test 64x1x1 form-work-groups second | sed 's/spir_kernel //' | llc

; SVE-NOT: @llvm.masked
; SVE: store <4 x float>
; SVE-NOT: @llvm.masked
target triple = "aarch64-unknown-linux-gnu"

@_local_id_x = external constant i64

; WIDTH: polynomial, region 0: work-items vectorised
; CHECK-LABEL: @polynomial(
; CHECK: load <4 x float>
; CHECK-COUNT-2: @llvm.fma.v4f32
; CHECK: store <4 x float>
; CODE-LABEL: polynomial:
; CODE: fmla v{{[0-9]+}}.4s
define spir_kernel void @polynomial(ptr %a, float %c) #0 {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr float, ptr %a, i64 %id
  %x = load float, ptr %own
  %line = call float @llvm.fma.f32(float %x, float %c, float 1.0)
  %square = call float @llvm.fma.f32(float %x, float %line, float 2.0)
  store float %square, ptr %own
  ret void
}

; CHECK-LABEL: @looked_up(
; CHECK: load <4 x i32>
; CHECK-NOT: @llvm.masked
; CHECK-COUNT-4: load float
; CHECK: store <4 x float>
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

; An inactive lane's element may not be written, nor even read. So only a full mask gets a whole vector.
; CHECK-LABEL: @some_lanes(
; CHECK-NOT: @llvm.masked
; CHECK: icmp eq i4 %{{.*}}, -1
; CHECK-NOT: @llvm.masked
; CHECK: store <4 x i32>
; CHECK: each_lane
; CHECK: store i32
; CHECK-NOT: @llvm.masked
define spir_kernel void @some_lanes(ptr %a, ptr %b) #0 {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %own
  %wanted = icmp sgt i32 %x, 0
  br i1 %wanted, label %store, label %end
store:
  %other = getelementptr i32, ptr %b, i64 %id
  store i32 %x, ptr %other
  br label %end
end:
  ret void
}

; NEON cannot multiply 64-bit integers, and LLVM's costs say so.
; WIDTH: long_products, region 0: work-items left to LLVM: it would gain nothing
define spir_kernel void @long_products(ptr %a, i64 %c) #0 {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr i64, ptr %a, i64 %id
  %x = load i64, ptr %own
  %first = mul i64 %x, %c
  %second = mul i64 %first, %x
  %third = mul i64 %second, %first
  store i64 %third, ptr %own
  ret void
}

; Unlike x86, it needs instructions for these orders.
; CODE-LABEL: publish:
; CODE: dmb ish
; CODE: ldaxr
; CODE: stlxr
define spir_kernel void @publish(ptr %a, ptr %count) #0 {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr i64, ptr %a, i64 %id
  store i64 %id, ptr %own
  fence acq_rel
  %before = atomicrmw add ptr %count, i32 1 acq_rel
  ret void
}

; An exclusive store that fails must be tried again, so its status may not go to the zero register.
; CODE-LABEL: add_floats:
; CODE-NOT: stlxr wzr
; CODE: stlxr w[[STATUS:[0-9]+]]
; CODE-NEXT: cb{{n?}}z w[[STATUS]]
define spir_kernel void @add_floats(ptr %sum, float %x) #0 {
  %before = atomicrmw fadd ptr %sum, float %x seq_cst
  ret void
}

declare float @llvm.fma.f32(float, float, float)

attributes #0 = { "target-cpu"="generic" }
