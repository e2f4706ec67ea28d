; RUN: run_passes $test 64x1x1 form-work-groups simplifycfg drop-bounds-checks
; RUN(FAST): POCL_SKIP_PASSES=mask-branches run_passes $test 64x1x1 form-work-groups second
; RUN(OFF): POCL_SKIP_PASSES=drop-bounds-checks,mask-branches run_passes $test 64x1x1 form-work-groups second

; OFF-NOT: store <8 x i32>
@_local_id_x = external constant i64

; The index may wrap around, which is tested too. The checked loop stays, for the last work-group.
; CHECK-LABEL: @bounded(
; CHECK: icmp {{u[lg][te]}} i64 %start{{.*}}, -63
; CHECK: unchecked
; CHECK: br i1 %inside
; FAST-LABEL: @bounded(
; FAST-DAG: store <8 x i32>
; FAST-DAG: @llvm.masked.store
; FAST-LABEL: @squared(
define spir_kernel void @bounded(ptr %a, i64 %n, i64 %start) {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr inbounds i32, ptr %a, i64 %id
  %index = add i64 %id, %start
  %inside = icmp ult i64 %index, %n
  br i1 %inside, label %work, label %done
work:
  store i32 1, ptr %own
  br label %done
done:
  ret void
}

; The two ends say nothing of what lies between.
; CHECK-LABEL: @squared(
; CHECK-NOT: unchecked
define spir_kernel void @squared(ptr %a, i64 %n, i64 %start) {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr inbounds i32, ptr %a, i64 %id
  %index = mul i64 %id, %id
  %inside = icmp ult i64 %index, %n
  br i1 %inside, label %work, label %done
work:
  store i32 1, ptr %own
  br label %done
done:
  ret void
}

define spir_kernel void @unequal(ptr %a, i64 %n, i64 %start) {
  %id = load i64, ptr @_local_id_x
  %own = getelementptr inbounds i32, ptr %a, i64 %id
  %index = add i64 %id, 1
  %inside = icmp ne i64 %index, %n
  br i1 %inside, label %work, label %done
work:
  store i32 1, ptr %own
  br label %done
done:
  ret void
}
