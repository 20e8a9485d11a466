; The entry point of a command.

declare void @__wasm_call_ctors()
declare i32 @__main_void()
declare void @exit(i32)

define void @_start() {
  call void @__wasm_call_ctors()
  %status = call i32 @__main_void()
  call void @exit(i32 %status)
  unreachable
}
