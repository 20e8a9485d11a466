package native

import "github.com/tenon/tenon/linker/aarch64"

var hostArch = aarch64.Arch

const (
	gnuTriple        = "aarch64-linux-gnu"
	mapLow           = 0
	integerRegisters = 8 // for arguments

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

// switchCode is followed by the four words of newSwitch.
var switchCode = []byte{
	0x09, 0x01, 0x00, 0x10, // adr x9, start
	0x2a, 0x2d, 0x40, 0xa9, // ldp x10, x11, [x9]
	0x30, 0x45, 0x41, 0xa9, // ldp x16, x17, [x9, #16]
	0x0a, 0x00, 0x0a, 0xcb, // sub x10, x0, x10
	0x5f, 0x01, 0x0b, 0xeb, // cmp x10, x11
	0x10, 0x32, 0x91, 0x9a, // csel x16, x16, x17, lo
	0x00, 0x02, 0x1f, 0xd6, // br x16
	0, 0, 0, 0,
}

// prologue and epilogue enclose the pieces of .init or .fini.
var (
	prologue = []byte{0xfd, 0x7b, 0xbf, 0xa9}                         // stp x29, x30, [sp, #-16]!
	epilogue = []byte{0xfd, 0x7b, 0xc1, 0xa8, 0xc0, 0x03, 0x5f, 0xd6} // ldp x29, x30, [sp], #16; ret
)

func flushInstructions(start, end uintptr) error {
	syncCaches(start, end)
	return nil
}

func syncCaches(start, end uintptr)
