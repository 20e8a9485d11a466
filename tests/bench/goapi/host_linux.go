//go:build amd64 || arm64 || arm

package main

import (
	"context"
	"fmt"
	"syscall"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/native"
)

func cpuTime() int64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// run loads the inputs into a new host, and calls main.
func run(files []tenon.LinkInput, libraries []string) error {
	host, err := native.NewHost(native.Options{Libraries: libraries})
	if err != nil {
		return err
	}
	var inputs []native.Input
	for _, file := range files {
		inputs = append(inputs, native.Bytes(file.Name, file.Data))
	}
	if _, err := host.Load(context.Background(), inputs...); err != nil {
		return err
	}
	main, err := native.Bind[func() int32](host, "main")
	if err != nil {
		return err
	}
	if status := main(); status != 0 {
		return fmt.Errorf("main returned %d", status)
	}
	return nil
}
