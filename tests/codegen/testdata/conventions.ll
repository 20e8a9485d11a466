; Every function whose name starts with "odd" is defined in one object, and the rest in another.
@format = private constant [17 x i8] c"%ld %ld %ld %ld\0A\00"
declare i32 @printf(ptr, ...)

; A million tail calls that grow and shrink the arguments on the stack. LLVM 22 loses those on x86-64 if the call is musttail.
define tailcc i64 @few(i64 %n, i64 %sum) {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %end, label %more
more:
  %m = sub i64 %n, 1
  %r = tail call tailcc i64 @odd_many(i64 %m, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 %n, i64 9, i64 10, i64 %sum, i64 12)
  ret i64 %r
end:
  ret i64 %sum
}

define tailcc i64 @odd_many(i64 %n, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %j, i64 %sum, i64 %l) {
  %x = add i64 %sum, %l
  %r = tail call tailcc i64 @some(i64 %n, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %x, i64 %h)
  ret i64 %r
}

define tailcc i64 @some(i64 %n, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %sum, i64 %h) {
  %x = add i64 %sum, %h
  %y = add i64 %x, %g
  %r = tail call tailcc i64 @few(i64 %n, i64 %y)
  ret i64 %r
}

define swiftcc i64 @odd_fails(i64 %n, ptr swiftself %self, ptr swifterror %error) {
  %p = getelementptr i8, ptr %self, i64 %n
  store ptr %p, ptr %error
  ret i64 %n
}

define swifttailcc void @odd_resumes(ptr swiftasync %context, ptr swiftself %self) {
  %n = ptrtoint ptr %self to i64
  musttail call swifttailcc void @finishes(i64 %n, ptr swiftasync %context)
  ret void
}

define swifttailcc void @finishes(i64 %n, ptr swiftasync %context) {
  store i64 %n, ptr %context
  ret void
}

define i64 @odd_nested(i64 %n, ptr nest %chain) {
  %x = load i64, ptr %chain
  %r = add i64 %x, %n
  ret i64 %r
}

define i32 @main() {
  %error = alloca swifterror ptr
  %context = alloca i64
  %sum = call tailcc i64 @few(i64 1000000, i64 0)
  store ptr null, ptr %error
  %n = call swiftcc i64 @odd_fails(i64 5, ptr swiftself inttoptr (i64 100 to ptr), ptr swifterror %error)
  %thrown = load ptr, ptr %error
  call swifttailcc void @odd_resumes(ptr swiftasync %context, ptr swiftself %thrown)
  %nested = call i64 @odd_nested(i64 %n, ptr nest %context)
  call i32 (ptr, ...) @printf(ptr @format, i64 %sum, i64 %n, ptr %thrown, i64 %nested)
  ret i32 0
}
