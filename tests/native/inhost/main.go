//go:build linux && (amd64 || arm64 || arm)

// Inhost loads a program into a native.Host, and runs its main function and then exit.
//
//	inhost [-gdb] [-l SONAME]... INPUT...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"

	"github.com/tenon/tenon/native"
)

func main() {
	runtime.LockOSThread() // the program has thread-local variables
	var options native.Options
	flag.BoolVar(&options.GDB, "gdb", false, "tell gdb of the code")
	flag.Func("l", "a shared library", func(name string) error {
		options.Libraries = append(options.Libraries, name)
		return nil
	})
	flag.Parse()
	options.Args = flag.Args()[:1]
	fmt.Fprintln(os.Stderr, run(options))
	os.Exit(1)
}

// run returns only if it fails.
func run(options native.Options) error {
	host, err := native.NewHost(options)
	if err != nil {
		return err
	}
	var inputs []native.Input
	for _, path := range flag.Args() {
		inputs = append(inputs, native.File(path))
	}
	if _, err := host.Load(context.Background(), inputs...); err != nil {
		return err
	}
	main, err := native.Bind[func(argc int32, argv []*byte) int32](host, "main")
	if err != nil {
		return err
	}
	exit, err := native.Bind[func(int32)](host, "exit")
	if err != nil {
		return err
	}
	var pinner runtime.Pinner
	name := &[]byte("program\x00")[0]
	pinner.Pin(name)
	exit(main(1, []*byte{name, nil}))
	pinner.Unpin()
	return errors.New("exit returned")
}
