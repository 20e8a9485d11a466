package native

import "github.com/tenon/tenon/linker/aarch64"

var hostArch = aarch64.Arch

const (
	mapLow           = 0
	integerRegisters = 8 // for arguments

	relocGOT, relocPLT                               = 1025, 1026
	relocModule, relocOffset, relocThread, relocDesc = 1028, 1029, 1030, 1031
)

func flushInstructions(start, end uintptr) error {
	syncCaches(start, end)
	return nil
}

func syncCaches(start, end uintptr)
