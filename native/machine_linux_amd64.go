package native

import (
	"golang.org/x/sys/unix"

	"github.com/tenon/tenon/linker/x86"
)

var hostArch = x86.Arch

const (
	gnuTriple        = "x86_64-linux-gnu"
	mapLow           = unix.MAP_32BIT
	integerRegisters = 6 // for arguments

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

// switchCode is followed by the four words of newSwitch.
var switchCode = []byte{
	0x48, 0x89, 0xf8, // mov %rdi, %rax
	0x48, 0x2b, 0x05, 0x16, 0, 0, 0, // sub start(%rip), %rax
	0x48, 0x3b, 0x05, 0x17, 0, 0, 0, // cmp size(%rip), %rax
	0x73, 0x06, // jae .+8
	0xff, 0x25, 0x17, 0, 0, 0, // jmp *inside(%rip)
	0xff, 0x25, 0x19, 0, 0, 0, // jmp *outside(%rip)
	0xcc,
}

// prologue and epilogue enclose the pieces of .init or .fini.
var (
	prologue = []byte{0x48, 0x83, 0xec, 0x08}       // sub $8, %rsp
	epilogue = []byte{0x48, 0x83, 0xc4, 0x08, 0xc3} // add $8, %rsp; ret
)

func flushInstructions(_, _ uintptr) error { return nil }
