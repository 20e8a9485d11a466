; Sums the squares below n, and complains if the sum is negative.
@complaint = private constant [28 x i8] c"%ld squares overflow to %ld\00"

declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
declare void @abort() noreturn

define i64 @squares(i64 %n) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %square = mul i64 %i, %i
  %total = add i64 %sum, %square
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %check

check:
  %negative = icmp slt i64 %total, 0
  br i1 %negative, label %fail, label %done

fail:
  call i32 (ptr, ...) @printf(ptr @complaint, i64 %n, i64 %total)
  call i32 @putchar(i32 10)
  call void @abort()
  unreachable

done:
  ret i64 %total
}
