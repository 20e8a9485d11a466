package main

import (
	"errors"

	"github.com/tenon/tenon"
)

var errNoCompiler = errors.New("this needs the native build of tenon, because WebAssembly cannot start a compiler; " +
	"this build reads IR, which \"clang++ -std=c++20 -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm\" writes")

func (*invocation) launchCompiler(bool) error { return errNoCompiler }

func (*explanation) framesOfSource(string) (tenon.FrameReport, error) {
	return tenon.FrameReport{}, errNoCompiler
}

func (*explanation) framesOfProject(string) (tenon.FrameReport, error) {
	return tenon.FrameReport{}, errNoCompiler
}
