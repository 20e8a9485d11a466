package native

import (
	"golang.org/x/sys/unix"

	"github.com/tenon/tenon/linker/x86"
)

var hostArch = x86.Arch

const (
	mapLow           = unix.MAP_32BIT
	integerRegisters = 6 // for arguments

	relocGOT, relocPLT                               = 6, 7
	relocModule, relocOffset, relocThread, relocDesc = 16, 17, 18, 36
)

func flushInstructions(_, _ uintptr) error { return nil }
