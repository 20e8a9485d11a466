//go:build !(linux && (amd64 || arm64 || arm))

package main

import (
	"errors"

	"github.com/tenon/tenon/core/ir"
)

func run(*ir.Module) (int, error) {
	return 0, errors.New("sprig run needs Linux on x86-64, AArch64 or ARM; here, give the output of sprig lower to clang")
}
