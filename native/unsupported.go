//go:build !linux || !(amd64 || arm64 || arm)

package native

import (
	"context"
	"errors"
	"fmt"
	"runtime"
)

// This file gives the package its API where it cannot load code, so that programs build everywhere.
// Nothing can make a Host here, so its methods are reached only on a nil one.

var errUnsupported = fmt.Errorf("native code can be loaded only on Linux for x86-64, AArch64 or ARM, and this is %s/%s; "+
	"package sandbox runs code that is compiled to WebAssembly on any system: %w", runtime.GOOS, runtime.GOARCH, errors.ErrUnsupported)

// A Host is one namespace of native symbols.
type Host struct{}

// A Module is objects and archives that were loaded together.
type Module struct{}

// A Replaceable is a module whose code can be swapped while the program runs.
type Replaceable struct{ *Module }

// A Function is a C function of a host.
type Function struct{}

// NewHost returns an error that wraps [errors.ErrUnsupported], as every call here does.
func NewHost(Options) (*Host, error) { return nil, errUnsupported }

// Run fails.
func Run(context.Context, Program) error { return errUnsupported }

// ReserveStaticTLS does nothing.
func ReserveStaticTLS(size, align uint64) error { return nil }

// Bind fails.
func Bind[F any](*Host, string) (function F, err error) { return function, errUnsupported }

// BindShort fails.
func BindShort[F any](*Host, string) (function F, err error) { return function, errUnsupported }

// BindAddress fails.
func BindAddress[F any](*Host, uintptr) (function F, err error) { return function, errUnsupported }

// As fails.
func As[F any](*Function) (function F, err error) { return function, errUnsupported }

// AsShort fails.
func AsShort[F any](*Function) (function F, err error) { return function, errUnsupported }

// Variable fails.
func Variable[T any](*Host, string) (*T, error) { return nil, errUnsupported }

func (*Host) Address(string) (uintptr, error)                 { return 0, errUnsupported }
func (*Host) Callback(any) (uintptr, error)                   { return 0, errUnsupported }
func (*Host) Close() error                                    { return nil }
func (*Host) Define(string, any) error                        { return errUnsupported }
func (*Host) DefineAddress(string, uintptr) error             { return errUnsupported }
func (*Host) FreeCallback(uintptr) error                      { return errUnsupported }
func (*Host) Functions(...string) ([]Function, error)         { return nil, errUnsupported }
func (*Host) Load(context.Context, ...Input) (*Module, error) { return nil, errUnsupported }
func (*Host) LoadLazily(...Input) (*Module, error)            { return nil, errUnsupported }
func (*Host) LoadOnDemand(context.Context, string, LazyCode) (*Module, error) {
	return nil, errUnsupported
}
func (*Host) LoadReplaceable(context.Context, ...Input) (*Replaceable, error) {
	return nil, errUnsupported
}
func (*Host) Unload(context.Context, ...*Module) error { return errUnsupported }

func (*Module) Unload(context.Context) error                 { return errUnsupported }
func (*Replaceable) DropOldVersions(context.Context) error   { return errUnsupported }
func (*Replaceable) Replace(context.Context, ...Input) error { return errUnsupported }

func (*Function) Address() uintptr                           { return 0 }
func (*Function) Call(_, _, _, _, _, _ uintptr) uintptr      { panic(errUnsupported) }
func (*Function) CallInt32(_, _, _ uintptr) int32            { panic(errUnsupported) }
func (*Function) CallShort(_, _, _, _, _, _ uintptr) uintptr { panic(errUnsupported) }

func (*Function) CallFloats(_, _, _, _ uintptr, _, _, _, _ float64) (uintptr, float64) {
	panic(errUnsupported)
}

func (*Function) CallShortFloats(_, _, _, _ uintptr, _, _, _, _ float64) (uintptr, float64) {
	panic(errUnsupported)
}
