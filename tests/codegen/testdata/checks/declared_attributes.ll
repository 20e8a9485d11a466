; A call may leave how an argument is passed to the function that it calls, whatever other attributes it has.

define i64 @copied(ptr byval([4 x i64]) %p) noinline {
  %v = load i64, ptr %p
  store i64 0, ptr %p
  ret i64 %v
}

define i64 @copied.wide(i256 %x, ptr byval([4 x i64]) %p) noinline {
  %v = load i64, ptr %p
  store i64 0, ptr %p
  ret i64 %v
}

define void @result(ptr sret(i64) %p, i64 %x) noinline {
  store i64 %x, ptr %p
  ret void
}

define void @run() {
  %p = alloca [4 x i64]
  store i64 7, ptr %p
  %a = call i64 @copied(ptr %p)
  call void @expect(i64 %a, i64 7)
  %b = call i64 @copied(ptr noundef %p) nounwind
  call void @expect(i64 %b, i64 7)
  %c = call i64 @copied.wide(i256 1, ptr %p)
  call void @expect(i64 %c, i64 7)
  %kept = load i64, ptr %p
  call void @expect(i64 %kept, i64 7)
  call void @result(ptr %p, i64 noundef 9)
  %d = load i64, ptr %p
  call void @expect(i64 %d, i64 9)
  ret void
}
