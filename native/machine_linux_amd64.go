package native

import (
	"golang.org/x/sys/unix"

	"github.com/tenon/tenon/linker/x86"
)

var hostArch = x86.Arch

const (
	gnuTriple = "x86_64-linux-gnu"
	mapLow    = unix.MAP_32BIT

	relocGOT, relocPLT                               = 6, 7
	relocModule, relocOffset, relocThread, relocDesc = 16, 17, 18, 36
)

// setArgument returns code that loads argument n, from 1 to 3, with the pointer at an offset of that code.
func setArgument(n int) (code []byte, pointer uint32) {
	movabs := [...]byte{1: 0xbe, 2: 0xba, 3: 0xb9}[n] // %rsi, %rdx, %rcx
	return []byte{0x48, movabs, 0, 0, 0, 0, 0, 0, 0, 0}, 2
}

// maskingHandler is a signal handler that blocks all but glibc's own signals in the interrupted thread.
var maskingHandler = []byte{
	0x48, 0xb8, 0xff, 0xff, 0xff, 0x7f, 0xfe, 0xff, 0xff, 0xff, // movabs $mask, %rax
	0x48, 0x89, 0x82, 0x28, 0x01, 0x00, 0x00, // mov %rax, uc_sigmask(%rdx)
	0xc3, // ret
}

func flushInstructions(_, _ uintptr) error { return nil }
