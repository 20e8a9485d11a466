//go:build linux && (amd64 || arm64 || arm)

package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"runtime"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/heap"
	"github.com/tenon/tenon/native"
	"github.com/tenon/tenon/native/jit"
)

// Only a lock that is taken during initialisation keeps the main function on the process's first thread.
func init() {
	if len(os.Args) > 1 && os.Args[1] == "run" {
		runtime.LockOSThread()
	}
}

func (r *runFlags) run(in *invocation) error {
	if len(in.operands) == 0 {
		return usageError("expected at least one input")
	}
	if _, err := tenon.Passes().Parse(r.passes); err != nil {
		return usageError(err.Error())
	}
	program := native.Program{
		Options: native.Options{Libraries: r.libraries, Args: append(in.operands[:1:1], in.rest...), GDB: r.gdb, Perf: r.perf},
		Entry:   r.entry, LinkOnly: r.linkOnly,
	}
	ctx, size := context.Background(), 0
	for _, path := range in.operands {
		name, data, err := in.readInput(path)
		if err != nil {
			return err
		}
		switch size += len(data); {
		case isSharedLibrary(data):
			if !strings.Contains(path, "/") {
				path = "./" + path
			}
			program.Libraries = append(program.Libraries, path)
		case isIR(path, data):
			m, err := in.loadBytes(name, data, tenon.Options{})
			if err != nil {
				return err
			}
			object, err := jit.Compile(ctx, name, m, jit.Options{Passes: r.passes, OptLevel: r.optLevel})
			if err != nil {
				return err
			}
			program.Inputs = append(program.Inputs, object)
		default:
			program.Inputs = append(program.Inputs, native.Bytes(name, data))
		}
	}
	// A short run would not repay it, and many list a few megabytes of libgcc.a that they hardly use.
	if size > 4<<20 {
		heap.PrepareLink(size)
	}
	err := native.Run(ctx, program)
	// Nothing has run yet, so the command can start again, if its inputs can be read again.
	if need, ok := errors.AsType[*native.StaticTLSError](err); ok && len(in.inputs) == len(in.operands) {
		return errors.Join(err, native.ReserveStaticTLS(need.Size, need.Align))
	}
	return err
}

func isSharedLibrary(data []byte) bool {
	const typeOffset, sharedObject = 16, 3
	return bytes.HasPrefix(data, []byte("\x7fELF")) && len(data) > typeOffset && data[typeOffset] == sharedObject
}

// isIR goes by the name for text, so that a stray text file is not reported as bad IR.
func isIR(path string, data []byte) bool {
	binary := bytes.HasPrefix(data, []byte("\x7fELF")) || bytes.HasPrefix(data, []byte("!<"))
	return tenon.FormatOf(data) == tenon.Bitcode || !binary && (strings.HasSuffix(path, ".ll") || path == "-")
}
