package native

import (
	"golang.org/x/sys/unix"

	"github.com/tenon/tenon/linker/arm"
)

var hostArch = arm.Arch

const (
	mapLow               = 0
	integerRegisters     = 4    // for C's arguments
	goIntegers, goFloats = 0, 0 // the registers for Go's arguments

	// Offsets in a ucontext_t.
	contextPC, contextSP, contextLink = 92, 84, 88

	relocGOT, relocPLT = 21, 22
	// glibc ignores the addend of a descriptor that names a symbol, so descriptors are always static here.
	relocModule, relocOffset, relocThread, relocDesc = 17, 18, 19, 0
)

// thunkCode is followed by two words. It jumps to the second, with the first in a scratch register.
var thunkCode = []byte{
	0x00, 0xc0, 0x9f, 0xe5, // ldr ip, first
	0x00, 0xf0, 0x9f, 0xe5, // ldr pc, second
}

func flushInstructions(start, end uintptr) error {
	const cacheflush = 0xf0002
	if _, _, errno := unix.Syscall(cacheflush, start, end, 0); errno != 0 {
		return errno
	}
	return nil
}
