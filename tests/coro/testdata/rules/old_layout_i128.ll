; LLVM 18 and later align i128 to 16 bytes whatever this layout says, which makes %Entry larger.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
%Entry = type { i64, i128 }
@fmt = private constant [9 x i8] c"%ld %ld\0A\00"
declare i32 @printf(ptr, ...)
declare ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare i1 @llvm.coro.end(ptr, i1)
declare void @llvm.coro.resume(ptr)
declare void @llvm.coro.destroy(ptr)
define void @fill(ptr %e, i64 %k) noinline {
  store i64 %k, ptr %e
  %w = getelementptr %Entry, ptr %e, i32 0, i32 1
  store i128 -1, ptr %w, align 8
  ret void
}
define ptr @pair() presplitcoroutine {
entry:
  %a = alloca %Entry, align 8
  %b = alloca %Entry, align 8
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  call void @fill(ptr %b, i64 2)
  call void @fill(ptr %a, i64 1)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [i8 0, label %go  i8 1, label %gone]
go:
  %x = load i64, ptr %a
  %y = load i64, ptr %b
  call i32 (ptr, ...) @printf(ptr @fmt, i64 %x, i64 %y)
  br label %gone
gone:
  %p = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %p)
  br label %out
out:
  call i1 @llvm.coro.end(ptr %h, i1 false)
  ret ptr %h
}
define i32 @main() {
  %h = call ptr @pair()
  call void @llvm.coro.resume(ptr %h)
  ret i32 0
}
