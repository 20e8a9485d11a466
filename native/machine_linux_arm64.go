package native

import "github.com/tenon/tenon/linker/aarch64"

var hostArch = aarch64.Arch

const (
	gnuTriple = "aarch64-linux-gnu"
	mapLow    = 0

	relocGOT, relocPLT                               = 1025, 1026
	relocModule, relocOffset, relocThread, relocDesc = 1028, 1029, 1030, 1031
)

// setArgument returns code that loads argument n, from 1 to 3, with the pointer at an offset of that code.
func setArgument(n int) (code []byte, pointer uint32) {
	return []byte{
		0x40 | byte(n), 0x00, 0x00, 0x58, // ldr xN, .+8
		0x03, 0x00, 0x00, 0x14, // b .+12
		0, 0, 0, 0, 0, 0, 0, 0,
	}, 8
}

// maskingHandler is a signal handler that blocks all but glibc's own signals in the interrupted thread.
var maskingHandler = []byte{
	0x60, 0x00, 0x00, 0x58, // ldr x0, mask
	0x40, 0x14, 0x00, 0xf9, // str x0, [x2, #uc_sigmask]
	0xc0, 0x03, 0x5f, 0xd6, // ret
	0xff, 0xff, 0xff, 0x7f, 0xfe, 0xff, 0xff, 0xff,
}

func flushInstructions(start, end uintptr) error {
	syncCaches(start, end)
	return nil
}

func syncCaches(start, end uintptr)
