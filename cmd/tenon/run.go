package main

import (
	"flag"
	"fmt"
	"runtime"

	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/native/process"
)

var runCommand = &command{
	name:     "run",
	synopsis: "[-O0|-O1] [--target wasm32-wasi] [-l NAME]... [-L DIR]... [--entry SYM] [--link-only] [-passes=LIST] [--llvm] INPUT... [-- ARGS]",
	summary: "Make an executable in memory from IR, objects and libraries, and run it\n" +
		"The program gets the arguments after --, and takes Tenon's place: its process, streams and exit status.\n" +
		"WebAssembly runs in a sandbox, on any system. So does IR with no target, where native code cannot run.",
	setup: setupRun,
}

func setupRun(flags *flag.FlagSet) func(*invocation) error {
	b := &buildFlags{}
	b.declare(flags)
	linkOnly := flags.Bool("link-only", false, "link, and run nothing")
	var onDisk bool
	flags.BoolVar(&onDisk, "gdb", false, "leave the executable in the temporary folder, where gdb can read it")
	flags.BoolVar(&onDisk, "perf", false, "the same, for perf")
	limits := declareSandbox(flags)

	return func(in *invocation) error {
		sources, err := b.readSources(in, in.operands)
		if err != nil {
			return err
		}
		if b.isWasm(sources) || b.Target == "" && hasNoTarget(sources) && !process.CanExec() {
			return b.runWasm(in, sources, limits, *linkOnly)
		}
		if limits.isSet() {
			return usageError("--dir, --env, --timeout and --max-memory are for --target wasm32-wasi; native code has no sandbox")
		}
		if b.request.Arch, err = process.Arch(); err != nil {
			return fmt.Errorf("%w; use the native build for one of those, or tenon compile", err)
		}
		if b.Target != "" && !target.OfGo(runtime.GOOS, runtime.GOARCH).CanRun(target.Parse(b.Target)) {
			return usageError("--target must be this machine's, or wasm32-wasi")
		}
		b.Here, b.request.PinLibraries = true, true
		b.request.Folders = append(b.request.Folders, process.LibraryFolders()...)
		executable, err := b.executable(in, sources)
		if err == nil {
			err = in.checkInputs()
		}
		if err != nil || *linkOnly {
			return err
		}
		return process.Exec(executable, append(in.operands[:1:1], in.rest...), onDisk)
	}
}
