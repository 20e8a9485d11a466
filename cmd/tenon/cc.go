package main

import "flag"

var ccCommand = &command{
	name:     "cc",
	synopsis: "COMPILER ARGS...",
	summary: "Run clang, with Tenon's frames for its coroutines\n\n" +
		`Set CXX="tenon cc clang++", or CMAKE_CXX_COMPILER_LAUNCHER="tenon;cc".` + "\n" +
		"A command that compiles no coroutines passes straight through.",
	verbatim: true,
	setup: func(*flag.FlagSet) func(*invocation) error {
		return func(in *invocation) error {
			if len(in.operands) == 0 {
				return usageError("expected a compiler and its arguments")
			}
			return in.launchCompiler()
		}
	},
}
