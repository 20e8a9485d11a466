package toolchain

import (
	"context"
	"fmt"
	"runtime"
	"strconv"

	"github.com/tenon/tenon/core/target"
)

// ObjectOptions say how [Object] compiles. The zero value is -O0.
type ObjectOptions struct {
	// Triple is the target. Without it, llc goes by the module's own and clang by this machine's,
	// so give it for any other machine.
	Triple string
	// CPU is as for -mcpu; "native" is this machine's, and "" the target's baseline.
	CPU string
	// OptLevel, from 0 to 3, is how hard the code generator tries. The IR is never optimised.
	OptLevel int
}

// Object turns IR, as text or bitcode, into a position-independent object file, with the newest
// llc or clang that is installed. Coroutines must have been lowered. With neither program the
// error is a [*MissingError], which says what to install.
func Object(ctx context.Context, module []byte, options ObjectOptions) ([]byte, error) {
	if options.OptLevel < 0 || options.OptLevel > 3 {
		return nil, fmt.Errorf("optimisation level %d is not from 0 to 3", options.OptLevel)
	}
	args := []string{"-O" + strconv.Itoa(options.OptLevel), "-o", "-"}
	llc, noLLC := Find(ctx, "llc")
	clang, noClang := Find(ctx, "clang")
	switch {
	case noLLC != nil && noClang != nil:
		return nil, fmt.Errorf("cannot turn IR into machine code: %w", &MissingError{Programs: []string{"llc", "clang"}})
	case llc.Version >= clang.Version:
		if options.Triple != "" {
			args = append(args, "-mtriple="+options.Triple)
		}
		if options.CPU != "" {
			args = append(args, "-mcpu="+options.CPU)
		}
		return llc.Run(ctx, module, append(args, "-filetype=obj", "-relocation-model=pic")...)
	}
	if options.Triple != "" {
		args = append(args, "--target="+options.Triple)
	}
	if options.CPU != "" {
		flag := "-mcpu="
		if target.Parse(options.Triple).Arch.IsX86() || options.Triple == "" && runtime.GOARCH == "amd64" {
			flag = "-march="
		}
		args = append(args, flag+options.CPU)
	}
	return clang.Run(ctx, module, append(args, "-c", "-fPIC", "-Xclang", "-disable-llvm-passes", "-x", "ir", "-")...)
}
