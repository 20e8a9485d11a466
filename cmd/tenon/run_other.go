//go:build !linux || !(amd64 || arm64 || arm)

package main

import (
	"errors"
	"runtime"
)

func (*runFlags) run(*invocation) error {
	return errors.New("run needs the native build for Linux on x86-64, AArch64 or ARM, and this build is for " + runtime.GOOS + "/" + runtime.GOARCH + "; link can write an executable for those")
}
