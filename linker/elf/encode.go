package elf

import (
	abi "debug/elf"
	"strings"

	"github.com/tenon/tenon/linker/graph"
)

// flagsOf gives the flags of a section by its use.
var flagsOf = [...]abi.SectionFlag{
	graph.Code:        abi.SHF_ALLOC | abi.SHF_EXECINSTR,
	graph.ReadOnly:    abi.SHF_ALLOC,
	graph.ThreadLocal: abi.SHF_ALLOC | abi.SHF_WRITE | abi.SHF_TLS,
	graph.Relocated:   abi.SHF_ALLOC | abi.SHF_WRITE,
	graph.Writable:    abi.SHF_ALLOC | abi.SHF_WRITE,
	graph.Unloaded:    0,
}

// kindOf gives the type of a section with content by its name, as assemblers do.
func kindOf(name string) abi.SectionType {
	stem := func(s string) bool { return name == s || strings.HasPrefix(name, s+".") }
	switch {
	case stem(graph.InitArray):
		return abi.SHT_INIT_ARRAY
	case stem(graph.FiniArray):
		return abi.SHT_FINI_ARRAY
	case stem(graph.PreinitArray):
		return abi.SHT_PREINIT_ARRAY
	case strings.HasPrefix(name, ".note") && name != stackNote:
		return abi.SHT_NOTE
	}
	return abi.SHT_PROGBITS
}

// symbolInfo returns the st_info and st_other fields for a symbol.
func symbolInfo(s *graph.Symbol) (info, other byte) {
	bind, kind, visibility := abi.STB_GLOBAL, abi.STT_NOTYPE, abi.STV_DEFAULT
	switch {
	case s.Scope == graph.Local:
		bind = abi.STB_LOCAL
	case s.Linkage == graph.Weak:
		bind = abi.STB_WEAK
	}
	switch {
	case s.Scope == graph.Hidden:
		visibility = abi.STV_HIDDEN
	case s.Scope == graph.Exported && s.Protected:
		visibility = abi.STV_PROTECTED
	}
	switch {
	case s.ThreadLocal:
		kind = abi.STT_TLS
	case s.Indirect:
		kind = abi.STT_GNU_IFUNC
	case s.Callable:
		kind = abi.STT_FUNC
	case s.Size > 0:
		kind = abi.STT_OBJECT
	}
	return abi.ST_INFO(bind, kind), byte(visibility)
}
