package corogen

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/native/toolchain"
)

// A Form is how far a program has been compiled when its coroutines are lowered.
//
//	O0   clang's output at -O0
//	raw  clang's output at -O2, before any pass
//	opt  raw, optimised as far as -O2 goes before it splits coroutines
//
// A final "g" adds debug info.
type Form string

// Forms are all of them.
var Forms = []Form{"O0", "raw", "opt", "O0g", "rawg", "optg"}

// Optimized reports whether the form has been through the optimiser, and so through coro-early.
func (f Form) Optimized() bool { return strings.HasPrefix(string(f), "opt") }

// Passes is LLVM's lowering of the form, as clang runs it.
func (f Form) Passes() string {
	switch {
	case f.Optimized():
		return "cgscc(coro-split<reuse-storage>),coro-cleanup"
	case strings.HasPrefix(string(f), "O0"):
		return "coro-early,cgscc(coro-split),coro-cleanup"
	}
	return "coro-early,cgscc(coro-split<reuse-storage>),coro-cleanup"
}

func tool(name string, version int) toolchain.Tool {
	return toolchain.Tool{Path: name + "-" + strconv.Itoa(version), Version: version}
}

// Compile returns a C++ file as text in the form, by a release of clang.
func (f Form) Compile(ctx context.Context, version int, source string, flags ...string) ([]byte, error) {
	args := []string{"-std=c++20", "-w", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-", source}
	if strings.HasPrefix(string(f), "O0") {
		args = append(args, "-O0")
	}
	if strings.HasSuffix(string(f), "g") {
		args = append(args, "-g")
	}
	module, err := tool("clang++", version).Run(ctx, nil, slices.Concat(args, flags)...)
	if err != nil || !f.Optimized() {
		return module, err
	}
	return Optimize(ctx, version, module)
}

// Optimize takes text from form raw to form opt.
func Optimize(ctx context.Context, version int, module []byte) ([]byte, error) {
	opt := tool("opt", version)
	passes, err := opt.PassesBeforeSplit(ctx, "O2")
	if err != nil {
		return nil, err
	}
	return opt.Run(ctx, module, "-S", "-passes="+passes)
}
