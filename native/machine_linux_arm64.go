package native

import "github.com/tenon/tenon/linker/aarch64"

var hostArch = aarch64.Arch

const (
	mapLow               = 0
	integerRegisters     = 8      // for C's arguments
	goIntegers, goFloats = 16, 16 // the registers for Go's arguments

	// Offsets in a ucontext_t.
	contextPC, contextSP, contextLink = 440, 432, 424

	relocGOT, relocPLT                               = 1025, 1026
	relocModule, relocOffset, relocThread, relocDesc = 1028, 1029, 1030, 1031
)

// thunkCode is followed by two words. It jumps to the second, with the first in a scratch register.
var thunkCode = []byte{
	0x91, 0x00, 0x00, 0x58, // ldr x17, first
	0xb0, 0x00, 0x00, 0x58, // ldr x16, second
	0x00, 0x02, 0x1f, 0xd6, // br x16
	0, 0, 0, 0,
}

func flushInstructions(start, end uintptr) error {
	syncCaches(start, end)
	return nil
}

func syncCaches(start, end uintptr)
