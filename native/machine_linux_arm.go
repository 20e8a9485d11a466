package native

import (
	"golang.org/x/sys/unix"

	"github.com/tenon/tenon/linker/arm"
)

var hostArch = arm.Arch

const (
	gnuTriple        = "arm-linux-gnueabihf"
	mapLow           = 0
	integerRegisters = 4 // for arguments

	relocGOT, relocPLT = 21, 22
	// glibc ignores the addend of a descriptor that names a symbol, so descriptors are always static here.
	relocModule, relocOffset, relocThread, relocDesc = 17, 18, 19, 0
)

// setArgument returns code that loads argument n, from 1 to 3, with the pointer at an offset of that code.
func setArgument(n int) (code []byte, pointer uint32) {
	return []byte{
		0x00, byte(n << 4), 0x9f, 0xe5, // ldr rN, [pc]
		0x00, 0x00, 0x00, 0xea, // b .+8
		0, 0, 0, 0,
	}, 8
}

// maskingHandler is a signal handler that blocks all but glibc's own signals in the interrupted thread.
var maskingHandler = []byte{
	0x02, 0x01, 0xe0, 0xe3, // mvn r0, #0x80000000
	0x01, 0x10, 0xe0, 0xe3, // mvn r1, #1
	0xf8, 0x06, 0xc2, 0xe1, // strd r0, r1, [r2, #uc_sigmask]
	0x1e, 0xff, 0x2f, 0xe1, // bx lr
}

// switchCode is followed by the four words of newSwitch.
var switchCode = []byte{
	0x10, 0xc0, 0x9f, 0xe5, // ldr ip, start
	0x0c, 0xc0, 0x40, 0xe0, // sub ip, r0, ip
	0x0c, 0x30, 0x9f, 0xe5, // ldr r3, size
	0x03, 0x00, 0x5c, 0xe1, // cmp ip, r3
	0x08, 0xf0, 0x9f, 0x35, // ldrlo pc, inside
	0x08, 0xf0, 0x9f, 0xe5, // ldr pc, outside
}

// prologue and epilogue enclose the pieces of .init or .fini.
var (
	prologue = []byte{0x08, 0x40, 0x2d, 0xe9} // push {r3, lr}
	epilogue = []byte{0x08, 0x80, 0xbd, 0xe8} // pop {r3, pc}
)

func flushInstructions(start, end uintptr) error {
	const cacheflush = 0xf0002
	if _, _, errno := unix.Syscall(cacheflush, start, end, 0); errno != 0 {
		return errno
	}
	return nil
}
