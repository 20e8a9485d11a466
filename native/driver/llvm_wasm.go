package driver

import (
	"context"
	"errors"

	"github.com/tenon/tenon/core/ir"
)

func compileWithLLVM(context.Context, *ir.Module, Options) ([]byte, error) {
	return nil, errors.New("this needs an installed LLVM and the native build of tenon, because WebAssembly cannot start a compiler")
}

func hasLLVM(context.Context) bool { return false }
