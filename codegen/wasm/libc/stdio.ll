; The three streams. A FILE holds only its descriptor. No output stays in a buffer between calls, so a trap loses none.

@stream.0 = internal global i32 0
@stream.1 = internal global i32 1
@stream.2 = internal global i32 2
@stdin = constant ptr @stream.0
@stdout = constant ptr @stream.1
@stderr = constant ptr @stream.2

declare i32 @strlen(ptr)
declare i32 @__host_write(i32, ptr, i32, ptr) "wasm-import-module"="wasi_snapshot_preview1" "wasm-import-name"="fd_write"
declare i32 @__host_read(i32, ptr, i32, ptr) "wasm-import-module"="wasi_snapshot_preview1" "wasm-import-name"="fd_read"

; Calls the host's read or write on one buffer. Returns the count of bytes, or -1.
define internal i32 @transfer(ptr %host, i32 %descriptor, ptr %data, i32 %size) {
  %vector = alloca { ptr, i32 }
  %size.field = getelementptr inbounds { ptr, i32 }, ptr %vector, i32 0, i32 1
  store ptr %data, ptr %vector
  store i32 %size, ptr %size.field
  %count.slot = alloca i32
  %error = call i32 %host(i32 %descriptor, ptr %vector, i32 1, ptr %count.slot)
  %count = load i32, ptr %count.slot
  %failed = icmp ne i32 %error, 0
  %result = select i1 %failed, i32 -1, i32 %count
  ret i32 %result
}

define i32 @write(i32 %descriptor, ptr %data, i32 %size) {
  %count = call i32 @transfer(ptr @__host_write, i32 %descriptor, ptr %data, i32 %size)
  ret i32 %count
}

define i32 @read(i32 %descriptor, ptr %data, i32 %size) {
  %count = call i32 @transfer(ptr @__host_read, i32 %descriptor, ptr %data, i32 %size)
  ret i32 %count
}

; Writes until all is written or the host fails, and returns how much that was.
; The library calls this, and not write or fwrite, which a program may define as something else.
define i32 @__write_all(ptr %stream, ptr %data, i32 %size) {
entry:
  %descriptor = load i32, ptr %stream
  br label %test
test:
  %written = phi i32 [ 0, %entry ], [ %further, %write ]
  %left = sub i32 %size, %written
  %is.whole = icmp eq i32 %left, 0
  br i1 %is.whole, label %done, label %write
write:
  %rest = getelementptr i8, ptr %data, i32 %written
  %count = call i32 @transfer(ptr @__host_write, i32 %descriptor, ptr %rest, i32 %left)
  %further = add i32 %written, %count
  %advanced = icmp sgt i32 %count, 0
  br i1 %advanced, label %test, label %done
done:
  ret i32 %written
}

define i32 @fwrite(ptr %data, i32 %each, i32 %count, ptr %stream) {
  %size = mul i32 %each, %count
  %written = call i32 @__write_all(ptr %stream, ptr %data, i32 %size)
  %divisor = call i32 @llvm.umax.i32(i32 %each, i32 1)
  %items = udiv i32 %written, %divisor
  ret i32 %items
}

define i32 @fputs(ptr %text, ptr %stream) {
  %size = call i32 @strlen(ptr %text)
  %written = call i32 @__write_all(ptr %stream, ptr %text, i32 %size)
  %failed = icmp ne i32 %written, %size
  %result = sext i1 %failed to i32
  ret i32 %result
}

@putc = alias i32 (i32, ptr), ptr @fputc

define i32 @fputc(i32 %character, ptr %stream) {
  %slot = alloca i32
  store i32 %character, ptr %slot
  %written = call i32 @__write_all(ptr %stream, ptr %slot, i32 1)
  %failed = icmp eq i32 %written, 0
  %byte = and i32 %character, 255
  %result = select i1 %failed, i32 -1, i32 %byte
  ret i32 %result
}

define i32 @putchar(i32 %character) {
  %result = call i32 @fputc(i32 %character, ptr @stream.1)
  ret i32 %result
}

define i32 @puts(ptr %text) {
  %first = call i32 @fputs(ptr %text, ptr @stream.1)
  %second = call i32 @fputc(i32 10, ptr @stream.1)
  %result = or i32 %first, %second
  ret i32 %result
}

define i32 @fflush(ptr %stream) {
  ret i32 0
}

@input = internal global [1024 x i8] zeroinitializer
@input.next = internal global i32 0
@input.size = internal global i32 0

define i32 @getchar() {
entry:
  %next = load i32, ptr @input.next
  %size = load i32, ptr @input.size
  %has.input = icmp ult i32 %next, %size
  br i1 %has.input, label %take, label %read
read:
  %count = call i32 @transfer(ptr @__host_read, i32 0, ptr @input, i32 1024)
  %has.more = icmp sgt i32 %count, 0
  br i1 %has.more, label %refilled, label %end
refilled:
  store i32 %count, ptr @input.size
  br label %take
take:
  %index = phi i32 [ %next, %entry ], [ 0, %refilled ]
  %after = add i32 %index, 1
  store i32 %after, ptr @input.next
  %place = getelementptr inbounds nuw i8, ptr @input, i32 %index
  %byte = load i8, ptr %place
  %character = zext i8 %byte to i32
  ret i32 %character
end:
  ret i32 -1
}
