; RUN: run_passes $test 0x0x0 mask-branches
; RUN(ON): run_passes $test 0x0x0 second
; RUN(OFF): POCL_SKIP_PASSES=mask-branches run_passes $test 0x0x0 second

; ON: br i1
; OFF-NOT: br i1
declare void @llvm.masked.store.v8f32.p0(<8 x float>, ptr, i32, <8 x i1>)

; CHECK-LABEL: @masked_store(
; CHECK: icmp eq i8 %{{.*}}, -1
; CHECK: store <8 x float> %x
; CHECK: call void @llvm.masked.store
define void @masked_store(<8 x float> %x, ptr %a, <8 x i1> %mask) {
  call void @llvm.masked.store.v8f32.p0(<8 x float> %x, ptr %a, i32 4, <8 x i1> %mask)
  ret void
}

; The sum is also used without the mask, so it stays before the branch.
; CHECK-LABEL: @costly(
; CHECK: %shared = fadd
; CHECK: freeze <8 x i1> %mask
; CHECK: br i1
; CHECK: %v0 = fmul
define <8 x float> @costly(<8 x float> %y, ptr %a, <8 x i1> %mask) {
  %shared = fadd <8 x float> %y, %y
  store <8 x float> %shared, ptr %a
  %x = fneg <8 x float> %shared
  %v0 = fmul <8 x float> %x, %x
  %v1 = fmul <8 x float> %v0, %x
  %v2 = fmul <8 x float> %v1, %x
  %v3 = fmul <8 x float> %v2, %x
  %v4 = fmul <8 x float> %v3, %x
  %v5 = fmul <8 x float> %v4, %x
  %v6 = fmul <8 x float> %v5, %x
  %v7 = fmul <8 x float> %v6, %x
  %v8 = fmul <8 x float> %v7, %x
  %v9 = fmul <8 x float> %v8, %x
  %v10 = fmul <8 x float> %v9, %x
  %v11 = fmul <8 x float> %v10, %x
  %v12 = fmul <8 x float> %v11, %x
  %v13 = fmul <8 x float> %v12, %x
  %v14 = fmul <8 x float> %v13, %x
  %v15 = fmul <8 x float> %v14, %x
  %v16 = fmul <8 x float> %v15, %x
  %v17 = fmul <8 x float> %v16, %x
  %v18 = fmul <8 x float> %v17, %x
  %v19 = fmul <8 x float> %v18, %x
  %v20 = fmul <8 x float> %v19, %x
  %v21 = fmul <8 x float> %v20, %x
  %v22 = fmul <8 x float> %v21, %x
  %v23 = fmul <8 x float> %v22, %x
  %result = select <8 x i1> %mask, <8 x float> %v23, <8 x float> %y
  ret <8 x float> %result
}

; CHECK-LABEL: @cheap(
; CHECK-NOT: br i1
define <8 x float> @cheap(<8 x float> %x, <8 x i1> %mask) {
  %square = fmul <8 x float> %x, %x
  %result = select <8 x i1> %mask, <8 x float> %square, <8 x float> %x
  ret <8 x float> %result
}
