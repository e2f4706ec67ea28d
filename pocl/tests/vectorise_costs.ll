; RUN: POCL_VECTORIZER_REMARKS=1 run_passes $test 64x1x1 form-work-groups vectorise

@_local_id_x = external constant i64

; Calls lane by lane do not count where __builtin_expect says that they are seldom made.
; CHECK: seldom, region 0: work-items vectorised
define spir_kernel void @seldom(ptr %a) #0 {
entry:
  %id = load i64, ptr @_local_id_x
  %own = getelementptr float, ptr %a, i64 %id
  %x = load float, ptr %own
  %huge = fcmp ogt float %x, 1.0e6
  br i1 %huge, label %rare, label %join, !prof !{!"branch_weights", !"expected", i32 1, i32 2000}
rare:
  %first = frem float %x, 3.0
  %second = frem float %x, %first
  br label %join
join:
  %result = phi float [ %x, %entry ], [ %second, %rare ]
  store float %result, ptr %own
  ret void
}

; CHECK: often, region 0: work-items left to LLVM: it would gain nothing
define spir_kernel void @often(ptr %a) #0 {
entry:
  %id = load i64, ptr @_local_id_x
  %own = getelementptr float, ptr %a, i64 %id
  %x = load float, ptr %own
  %first = frem float %x, 3.0
  %second = frem float %x, %first
  store float %second, ptr %own
  ret void
}

attributes #0 = { "target-cpu"="haswell" }
