; llc leaves the name of a main with arguments as it is.

declare i32 @main(i32, ptr)

define i32 @__main_argc_argv(i32 %argc, ptr %argv) {
  %status = call i32 @main(i32 %argc, ptr %argv)
  ret i32 %status
}
