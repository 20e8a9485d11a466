package native

import (
	"golang.org/x/sys/unix"

	"github.com/tenon/tenon/linker/arm"
)

var hostArch = arm.Arch

const (
	mapLow           = 0
	integerRegisters = 4 // for arguments

	relocGOT, relocPLT = 21, 22
	// glibc ignores the addend of a descriptor that names a symbol, so descriptors are always static here.
	relocModule, relocOffset, relocThread, relocDesc = 17, 18, 19, 0
)

func flushInstructions(start, end uintptr) error {
	const cacheflush = 0xf0002
	if _, _, errno := unix.Syscall(cacheflush, start, end, 0); errno != 0 {
		return errno
	}
	return nil
}
