package native

import (
	"golang.org/x/sys/unix"

	"github.com/tenon/tenon/linker/x86"
)

var hostArch = x86.Arch

const (
	mapLow               = unix.MAP_32BIT
	integerRegisters     = 6     // for C's arguments
	goIntegers, goFloats = 9, 15 // the registers for Go's arguments

	// Offsets in a ucontext_t. There is no link register: the return address is on the stack.
	contextPC, contextSP, contextLink = 168, 160, 168

	relocGOT, relocPLT                               = 6, 7
	relocModule, relocOffset, relocThread, relocDesc = 16, 17, 18, 36
)

// thunkCode is followed by two words. It jumps to the second, with the first in a scratch register.
var thunkCode = []byte{
	0x4c, 0x8b, 0x15, 0x09, 0, 0, 0, // mov first(%rip), %r10
	0xff, 0x25, 0x0b, 0, 0, 0, // jmp *second(%rip)
	0xcc, 0xcc, 0xcc,
}

func flushInstructions(_, _ uintptr) error { return nil }
