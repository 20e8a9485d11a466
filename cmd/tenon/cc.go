package main

import (
	"flag"
	"os"

	"github.com/tenon/tenon/cmd/tenon/cxx/source"
)

var ccCommand = &command{
	name:     "cc",
	synopsis: "[--verbose] COMPILER ARGS...",
	summary: "Run clang, with Tenon's frames for its coroutines\n\n" +
		`Set CXX="tenon cc clang++", or CMAKE_CXX_COMPILER_LAUNCHER="tenon;cc".` + "\n" +
		"A command that compiles no coroutines passes straight through.",
	verbatim: true,
	setup: func(flags *flag.FlagSet) func(*invocation) error {
		verbose := flags.Bool("verbose", false, "say what is done with each file, as setting TENON_CC_VERBOSE does")
		return func(in *invocation) error {
			if len(in.operands) == 0 {
				return usageError("expected a compiler and its arguments")
			}
			return in.launchCompiler(*verbose)
		}
	},
}

// isCcachePrefix reports whether the arguments are a compiler's command, with no "cc" before it.
func isCcachePrefix() bool { return os.Getenv(source.InsideCcache) != "" }
