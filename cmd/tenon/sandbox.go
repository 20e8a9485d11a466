//go:build !wasm

package main

import (
	"context"
	"errors"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/sandbox"
)

// statusTrapped is what a shell reports for abort.
const statusTrapped = 134

func (s *sandboxFlags) run(in *invocation, program []byte) error {
	options := sandbox.Options{
		Args: append(in.operands[:1:1], in.rest...), Env: s.env, Dir: s.dir,
		Stdin: in.stdin, Stdout: in.stdout, Stderr: in.stderr, Timeout: s.timeout, MaxMemory: s.maxMemory,
	}
	run := sandbox.RunUnmetered
	if s.timeout != 0 {
		run = func(program []byte, options sandbox.Options) (int, error) {
			return sandbox.Run(context.Background(), program, options)
		}
	}
	status, err := run(program, options)
	if _, isTrap := errors.AsType[*sandbox.Trap](err); isTrap {
		in.report(diag.From(err))
		return exitStatus(statusTrapped)
	}
	if status != 0 {
		return exitStatus(status)
	}
	return err
}
