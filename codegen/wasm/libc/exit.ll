; The ways to end.

declare void @__host_exit(i32) "wasm-import-module"="wasi_snapshot_preview1" "wasm-import-name"="proc_exit"
; Weak, so that a program that does not call atexit needs no allocator.
declare extern_weak void @__run_exit_handlers()

@_exit = alias void (i32), ptr @_Exit

define void @_Exit(i32 %status) {
  call void @__host_exit(i32 %status)
  unreachable
}

define void @exit(i32 %status) {
  %has.handlers = icmp ne ptr @__run_exit_handlers, null
  br i1 %has.handlers, label %handle, label %leave
handle:
  call void @__run_exit_handlers()
  br label %leave
leave:
  call void @__host_exit(i32 %status)
  unreachable
}

; Hosts recognise these two names in a stack trace.

define void @abort() {
  unreachable
}

define void @__out_of_memory() {
  unreachable
}
