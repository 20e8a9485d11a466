; What a small language's front end might write for this program. It names no target.
;
;   gen primes() {
;       for n in 2.. { if isPrime(n) { yield n } }
;   }
;   fn main() {
;       for p in primes() { if p > 30 { return } print p, p * p }
;   }

@format = private constant [18 x i8] c"%d squared is %d\0A\00"

define i32 @main() {
entry:
  %primes = call ptr @primes()
  %yielded = call ptr @llvm.coro.promise(ptr %primes, i32 4, i1 false)
  br label %loop

loop:
  %p = load i32, ptr %yielded
  %enough = icmp sgt i32 %p, 30       ; change the limit, and the output follows
  br i1 %enough, label %done, label %print

print:
  %square = mul i32 %p, %p
  call i32 (ptr, ...) @printf(ptr @format, i32 %p, i32 %square)
  call void @llvm.coro.resume(ptr %primes)
  br label %loop

done:
  call void @llvm.coro.destroy(ptr %primes)
  ret i32 0
}

; A generator runs to its first yield, and leaves each value in its promise.
define ptr @primes() presplitcoroutine {
entry:
  %promise = alloca i32, align 4
  %id = call token @llvm.coro.id(i32 0, ptr %promise, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %loop

loop:
  %n = phi i32 [ 2, %entry ], [ %next, %continue ]
  %prime = call i1 @isPrime(i32 %n)
  br i1 %prime, label %yield, label %continue

yield:
  store i32 %n, ptr %promise
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %suspend [ i8 0, label %continue
                                   i8 1, label %destroy ]

continue:
  %next = add i32 %n, 1
  br label %loop

destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %frame)
  br label %suspend

suspend:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}

define i1 @isPrime(i32 %n) {
entry:
  br label %loop

loop:
  %d = phi i32 [ 2, %entry ], [ %next, %divide ]
  %square = mul i32 %d, %d
  %past = icmp sgt i32 %square, %n
  br i1 %past, label %done, label %divide

divide:
  %rest = srem i32 %n, %d
  %next = add i32 %d, 1
  %divides = icmp eq i32 %rest, 0
  br i1 %divides, label %done, label %loop

done:
  ret i1 %past
}

declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @printf(ptr, ...)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare ptr @llvm.coro.promise(ptr, i32, i1)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare void @llvm.coro.resume(ptr)
declare void @llvm.coro.destroy(ptr)
