; Calls a main that takes arguments. A compiler names one that takes none __main_void, and then this file is not linked.

declare i32 @__main_argc_argv(i32, ptr)
declare ptr @calloc(i32, i32)
declare i32 @__host_args_sizes(ptr, ptr) "wasm-import-module"="wasi_snapshot_preview1" "wasm-import-name"="args_sizes_get"
declare i32 @__host_args(ptr, ptr) "wasm-import-module"="wasi_snapshot_preview1" "wasm-import-name"="args_get"

define i32 @__main_void() {
  %argc.slot = alloca i32
  %size.slot = alloca i32
  call i32 @__host_args_sizes(ptr %argc.slot, ptr %size.slot)
  %argc = load i32, ptr %argc.slot
  %size = load i32, ptr %size.slot
  %with.null = add i32 %argc, 1
  %argv = call ptr @calloc(i32 %with.null, i32 4)
  %text = call ptr @calloc(i32 %size, i32 1)
  call i32 @__host_args(ptr %argv, ptr %text)
  %status = call i32 @__main_argc_argv(i32 %argc, ptr %argv)
  ret i32 %status
}
