//go:build !linux || !(amd64 || arm64 || arm)

package main

import (
	"errors"

	"github.com/tenon/tenon"
)

func cpuTime() int64 { return 0 }

func run([]tenon.LinkInput, []string) error { return errors.ErrUnsupported }
