; It has no data layout, so the sizes are those of its triple.
target triple = "x86_64-unknown-linux-gnu"
%pair = type { i32, i64, i32, i64, i32, i64 }
@fmt = private constant [15 x i8] c"%d %ld %d %ld\0A\00"
define void @fill(ptr %p, i32 %a, i64 %b) noinline {
  store i32 %a, ptr %p
  %q = getelementptr %pair, ptr %p, i32 0, i32 5
  store i64 %b, ptr %q
  ret void
}
define ptr @co() presplitcoroutine {
  %x = alloca %pair
  %y = alloca %pair
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %h = call ptr @llvm.coro.begin(token %id, ptr %mem)
  call void @fill(ptr %x, i32 1, i64 2)
  call void @fill(ptr %y, i32 3, i64 4)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %out [ i8 0, label %go  i8 1, label %destroy ]
go:
  %a = load i32, ptr %x
  %xb = getelementptr %pair, ptr %x, i32 0, i32 5
  %b = load i64, ptr %xb
  %c = load i32, ptr %y
  %yb = getelementptr %pair, ptr %y, i32 0, i32 5
  %d = load i64, ptr %yb
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %a, i64 %b, i32 %c, i64 %d)
  br label %destroy
destroy:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}
define i32 @main() {
  %h = call ptr @co()
  call void @llvm.coro.resume(ptr %h)
  ret i32 0
}
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @printf(ptr, ...)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare void @llvm.coro.resume(ptr)
