; An array of narrow integers that goes on the stack must not overrun the room for arguments.

define i64 @last(i64, i64, i64, i64, i64, i64, i64, i64, i64, [2 x i32] %a) noinline {
  %x = extractvalue [2 x i32] %a, 1
  %r = zext i32 %x to i64
  ret i64 %r
}

define i64 @mixed([2 x { i64, double }] %a) noinline {
  %x = extractvalue [2 x { i64, double }] %a, 1, 1
  %r = fptosi double %x to i64
  ret i64 %r
}

define i64 @neighbour() noinline {
  %p = alloca i64
  store volatile i64 -1, ptr %p
  %x = call i64 @last(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, [2 x i32] [i32 1, i32 2])
  %kept = load volatile i64, ptr %p
  %r = add i64 %x, %kept
  ret i64 %r
}

define void @run() {
  %a = call i64 @neighbour()
  call void @expect(i64 %a, i64 1)
  %b = call i64 @mixed([2 x { i64, double }] [{ i64, double } { i64 1, double 2.0 }, { i64, double } { i64 3, double 4.0 }])
  call void @expect(i64 %b, i64 4)
  ret void
}
