; Small conveniences of stdlib.h, and strdup.

declare ptr @malloc(i32)
declare i32 @strlen(ptr)

define ptr @strdup(ptr %text) {
  %length = call i32 @strlen(ptr %text)
  %size = add i32 %length, 1
  %copy = call ptr @malloc(i32 %size)
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr %text, i32 %size, i1 false)
  ret ptr %copy
}

define i32 @abs(i32 %n) {
  %magnitude = call i32 @llvm.abs.i32(i32 %n, i1 false)
  ret i32 %magnitude
}

define i32 @atoi(ptr %text) {
  %wide = call i64 @atoll(ptr %text)
  %n = trunc i64 %wide to i32
  ret i32 %n
}

define i64 @atoll(ptr %text) {
entry:
  br label %skip
skip:
  %start = phi ptr [ %text, %entry ], [ %after.first, %skip ]
  %first = load i8, ptr %start
  %after.first = getelementptr i8, ptr %start, i32 1
  %past.tab = sub i8 %first, 9
  %is.control = icmp ult i8 %past.tab, 5 ; from tab to carriage return
  %is.blank = icmp eq i8 %first, 32
  %is.space = or i1 %is.control, %is.blank
  br i1 %is.space, label %skip, label %sign
sign:
  %is.minus = icmp eq i8 %first, 45
  %is.plus = icmp eq i8 %first, 43
  %has.sign = or i1 %is.minus, %is.plus
  %digits = select i1 %has.sign, ptr %after.first, ptr %start
  br label %digit
digit:
  %place = phi ptr [ %digits, %sign ], [ %next, %digit ]
  %n = phi i64 [ 0, %sign ], [ %more, %digit ]
  %byte = load i8, ptr %place
  %next = getelementptr i8, ptr %place, i32 1
  %value = sub i8 %byte, 48
  %wide = zext i8 %value to i64
  %tens = mul i64 %n, 10
  %more = add i64 %tens, %wide
  %is.digit = icmp ult i8 %value, 10
  br i1 %is.digit, label %digit, label %done
done:
  %negated = sub i64 0, %n
  %result = select i1 %is.minus, i64 %negated, i64 %n
  ret i64 %result
}
