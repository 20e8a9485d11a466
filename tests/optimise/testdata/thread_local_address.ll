; Each number is 1 if an address that was taken before the suspend is still that of the first thread's variable.
@variable = thread_local global [2 x i32] zeroinitializer
@format = constant [10 x i8] c"%d %d %d\0A\00"

define internal ptr @address() {
  ret ptr @variable
}

define internal ptr @hop() presplitcoroutine {
  %direct = alloca ptr
  %element = alloca ptr
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  store ptr @variable, ptr %direct
  store ptr getelementptr (i32, ptr @variable, i64 1), ptr %element
  %called = call ptr @address()
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  %resumed = icmp eq i8 %how, 0
  br i1 %resumed, label %print, label %end

print:
  %p = load ptr, ptr %direct
  %q = load ptr, ptr %element
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %c = load i32, ptr %called
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c)
  br label %end

end:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}

define internal ptr @resume(ptr %handle) {
  call void @llvm.coro.resume(ptr %handle)
  ret ptr null
}

define i32 @main() {
  %id = alloca i64
  store [2 x i32] [i32 1, i32 1], ptr @variable
  %handle = call ptr @hop()
  call i32 @pthread_create(ptr %id, ptr null, ptr @resume, ptr %handle)
  %thread = load i64, ptr %id
  call i32 @pthread_join(i64 %thread, ptr null)
  ret i32 0
}

declare ptr @malloc(i64)
declare i32 @printf(ptr, ...)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
