// Inputs, most of them large, for the tests and the benchmark.

const lines = (n, line) => Array.from({ length: n }, (_, i) => line(i)).join("\n");

/** A coroutine with n suspends. Each defines a value that is used eight suspends later. */
export const coroutine = (n, name = "long") => `
define ptr @${name}() presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %step0
${lines(
  n,
  (i) => `step${i}:
  %value${i} = call i64 @next(i64 ${i < 8 ? 0 : `%value${i - 8}`})
  %state${i} = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %state${i}, label %end [ i8 0, label %step${i + 1} i8 1, label %step${n} ]`,
)}
step${n}:
  %freed = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %freed)
  br label %end
end:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}
declare i64 @next(i64)
declare ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
`;

/** A function of about n blocks: loops in a row, each with a branch inside and a way out to the one exit. */
export const branches = (n) => `
define void @branches(i64 %n) {
entry:
  br label %head0
${lines(
  n / 4,
  (i) => `head${i}:
  %a${i} = call i1 @test(i64 ${i})
  br i1 %a${i}, label %left${i}, label %right${i}
left${i}:
  %b${i} = call i1 @test(i64 %n)
  br i1 %b${i}, label %latch${i}, label %exit
right${i}:
  br label %latch${i}
latch${i}:
  %c${i} = call i1 @test(i64 %n)
  br i1 %c${i}, label %head${i}, label %head${i + 1}`,
)}
head${n / 4}:
  br label %exit
exit:
  ret void
}
declare i1 @test(i64)
`;

/** A function of about n blocks, which are the cases of one switch. */
export const cases = (n) => `
define void @cases(i64 %n) {
entry:
  switch i64 %n, label %exit [
${lines(n, (i) => `    i64 ${i}, label %case${i}`)}
  ]
${lines(n, (i) => `case${i}:\n  call void @use(i64 ${i})\n  br label %exit`)}
exit:
  ret void
}
declare void @use(i64)
`;

/** A function whose one cold region starts at a landing pad. */
export const cleanup = `
define void @f(i32 %x) personality ptr @personality {
  invoke void @work(i32 %x) to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
${lines(4, () => "  call void @work(i32 %x)")}
  resume { ptr, i32 } %caught
done:
  ret void
}
declare void @work(i32)
declare i32 @personality(...)
`;
