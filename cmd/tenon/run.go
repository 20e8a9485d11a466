package main

import (
	"flag"
	"strings"
)

var runCommand = &command{
	name:     "run",
	synopsis: "[-l SONAME]... [--entry SYM] [--link-only] [-passes=LIST] INPUT... [-- ARGS]",
	summary: "Link objects, archives and IR in memory, and run them\n" +
		"The program gets the arguments after --, and Tenon's streams, exit status and signals.\n" +
		"IR has its coroutines lowered, and needs an installed llc or clang.",
	setup: setupRun,
}

type runFlags struct {
	libraries           []string
	entry, passes       string
	optLevel            int
	linkOnly, gdb, perf bool
}

func setupRun(flags *flag.FlagSet) func(*invocation) error {
	r := &runFlags{}
	flags.Func("l", "link against the shared library `SONAME`; libc, libm and libstdc++ need no flag", func(name string) error {
		r.libraries = append(r.libraries, name)
		return nil
	})
	flags.StringVar(&r.entry, "entry", "main", "call `SYM` as the main function")
	flags.BoolVar(&r.linkOnly, "link-only", false, "link, and run nothing")
	flags.StringVar(&r.passes, "passes", "", "run the passes in `LIST` on IR inputs")
	flags.IntVar(&r.optLevel, "O", 0, "generate code for IR inputs at `LEVEL`, from 0 to 3")
	flags.BoolVar(&r.gdb, "gdb", false, "show gdb the program's symbols")
	flags.BoolVar(&r.perf, "perf", false, "list the program's functions for perf, in /tmp/perf-PID.map")
	return r.run
}

// splitAttached lets -lm stand for -l m and -O2 for -O 2, as they do for a compiler, where a command has those flags.
func splitAttached(flags *flag.FlagSet, args []string) []string {
	for i, arg := range args {
		if len(arg) < 3 || arg[:2] != "-l" && arg[:2] != "-O" || flags.Lookup(arg[1:2]) == nil {
			continue
		}
		if name, _, _ := strings.Cut(arg[1:], "="); flags.Lookup(name) == nil {
			args[i] = arg[:2] + "=" + arg[2:]
		}
	}
	return args
}
