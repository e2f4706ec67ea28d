; RUN: run_passes $test 8x1x1 yield-in-spin-loops

; CHECK-LABEL: @waits(
; CHECK: call void @pocl.yield
define spir_kernel void @waits(ptr %flag) {
  br label %loop
loop:
  %seen = load atomic i32, ptr %flag acquire, align 4
  %unset = icmp eq i32 %seen, 0
  br i1 %unset, label %loop, label %done
done:
  ret void
}

; This exchange fails only when another work-item has made progress, so the loop needs no yield.
; CHECK-LABEL: @retries(
; CHECK-NOT: call
define spir_kernel void @retries(ptr %cell) {
entry:
  br label %loop
loop:
  %old = phi i32 [ 0, %entry ], [ %seen, %loop ]
  %new = mul i32 %old, 3
  %pair = cmpxchg ptr %cell, i32 %old, i32 %new monotonic monotonic
  %seen = extractvalue { i32, i1 } %pair, 0
  %took = extractvalue { i32, i1 } %pair, 1
  br i1 %took, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @takes_tickets(
; CHECK-NOT: call
; CHECK: ret void
define spir_kernel void @takes_tickets(ptr %counter) {
  br label %loop
loop:
  %ticket = atomicrmw add ptr %counter, i32 1 monotonic
  %more = icmp ult i32 %ticket, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}
