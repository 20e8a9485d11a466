//go:build !wasm

package driver

import (
	"bytes"
	"context"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/native/toolchain"
)

// compileWithLLVM hands the module over as bitcode. LLVM upgrades that from any older release, while
// it reads only its own text.
func compileWithLLVM(ctx context.Context, m *ir.Module, options Options) ([]byte, error) {
	var module bytes.Buffer
	if err := tenon.Write(&module, m, tenon.Bitcode, tenon.Options{}); err != nil {
		return nil, err
	}
	cpu := options.CPU
	if options.Here && cpu == "" && m.Target().Arch != target.ARM {
		cpu = "native"
	}
	return toolchain.Object(ctx, module.Bytes(), toolchain.ObjectOptions{Triple: m.Triple, CPU: cpu, OptLevel: options.OptLevel})
}

func hasLLVM(ctx context.Context) bool {
	_, err := toolchain.Find(ctx, "llc")
	if err != nil {
		_, err = toolchain.Find(ctx, "clang")
	}
	return err == nil
}
