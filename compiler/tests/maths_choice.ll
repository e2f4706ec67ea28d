; RUN: run_passes $test 64x1x1 form-work-groups second
; RUN(OFF): POCL_SKIP_PASSES=maths-choice run_passes $test 64x1x1 form-work-groups second

@_local_id_x = external constant i64
declare float @__pocl_choice_exp(float, float) convergent readnone nounwind willreturn
declare float @__pocl_choice_log(float, float) convergent readnone nounwind willreturn

; CHECK-LABEL: @vectorised(
; CHECK-NOT: call
; CHECK: fmul <8 x float>
; CHECK-NOT: call
; OFF-LABEL: @vectorised(
; OFF: call float @llvm.exp.f32
define spir_kernel void @vectorised(ptr %a) {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr inbounds float, ptr %a, i64 %id
  %x = load float, ptr %own
  %inline = fmul float %x, %x
  %result = call float @__pocl_choice_exp(float %inline, float %x)
  store float %result, ptr %own
  ret void
}

; CHECK-LABEL: @scalar(
; CHECK-NOT: fmul
; CHECK: call float @llvm.log.f32
define spir_kernel void @scalar(ptr %a) {
  %x = load volatile float, ptr %a
  %inline = fmul float %x, %x
  %result = call float @__pocl_choice_log(float %inline, float %x)
  store volatile float %result, ptr %a
  ret void
}
