; The functions that exit calls, newest first.

%handler = type { ptr, ptr, ptr } ; the function, its argument, the next handler

@handlers = internal global ptr null

declare ptr @malloc(i32)

define i32 @__cxa_atexit(ptr %function, ptr %argument, ptr %module) {
  %handler = call ptr @malloc(i32 12)
  %next = load ptr, ptr @handlers
  %with.function = insertvalue %handler poison, ptr %function, 0
  %with.argument = insertvalue %handler %with.function, ptr %argument, 1
  %whole = insertvalue %handler %with.argument, ptr %next, 2
  store %handler %whole, ptr %handler
  store ptr %handler, ptr @handlers
  ret i32 0
}

define i32 @atexit(ptr %function) {
  %result = call i32 @__cxa_atexit(ptr @call_without_argument, ptr %function, ptr null)
  ret i32 %result
}

define internal void @call_without_argument(ptr %function) {
  call void %function()
  ret void
}

; A handler may register another.
define void @__run_exit_handlers() {
  br label %test
test:
  %first = load ptr, ptr @handlers
  %is.empty = icmp eq ptr %first, null
  br i1 %is.empty, label %done, label %run
run:
  %handler = load %handler, ptr %first
  %function = extractvalue %handler %handler, 0
  %argument = extractvalue %handler %handler, 1
  %next = extractvalue %handler %handler, 2
  store ptr %next, ptr @handlers
  call void %function(ptr %argument)
  br label %test
done:
  ret void
}
