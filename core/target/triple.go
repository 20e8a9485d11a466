// Package target is the one place that knows a target: how its triple is spelled, its data layout,
// its CPUs and their features, and what its calling convention allows.
//
//	t := target.Parse("x86_64-unknown-linux-gnu")
//	features, err := t.CPU("haswell")
//	features = t.Apply(features, "+avx512f,-fma")
//
// It knows no IR. A module's target is ir.Module.Target, and a function's features are ir.Function.Features.
package target

import (
	"slices"
	"strings"
)

// An Arch is an instruction set.
type Arch uint8

// The architectures. Byte order is apart, in Triple.BigEndian.
const (
	NoArch    Arch = iota // the triple is empty
	OtherArch             // one that is not below
	X86
	X86_64 //nolint:staticcheck // as triples spell it
	ARM
	AArch64
	RISCV32
	RISCV64
	LoongArch
	PowerPC64
	S390X
	Wasm32
	Wasm64
)

var archNames = [...]string{
	"", "other", "i386", "x86_64", "arm", "aarch64", "riscv32", "riscv64", "loongarch", "powerpc64", "s390x", "wasm32", "wasm64",
}

// String returns the usual name of the architecture in a triple.
func (a Arch) String() string { return archNames[a] }

// IsX86 reports whether the architecture is x86 of either width.
func (a Arch) IsX86() bool { return a == X86 || a == X86_64 }

// IsWasm reports whether the architecture is WebAssembly of either width.
func (a Arch) IsWasm() bool { return a == Wasm32 || a == Wasm64 }

// An OS is an operating system.
type OS uint8

// The operating systems.
const (
	NoOS    OS = iota // bare metal, or the triple does not say
	OtherOS           // one that is not below
	Linux
	Darwin // any of Apple's
	Windows
	WASI
	Emscripten
)

// A Format is a format of object files.
type Format uint8

// The formats.
const (
	ELF Format = iota
	MachO
	COFF
	Wasm
)

// A Triple is a target as LLVM names it: architecture, vendor, system and environment.
type Triple struct {
	Arch      Arch
	OS        OS
	Format    Format
	BigEndian bool

	text string
}

// Parse takes a triple apart. The vendor may be left out, as in "x86_64-linux-gnu". No text is an error.
func Parse(text string) Triple {
	t := Triple{text: text}
	t.Arch, t.BigEndian = parseArch(t.ArchName())
	switch {
	case t.mentions("linux", "android"):
		t.OS = Linux
	case t.mentions("apple", "darwin", "macos", "ios"):
		t.OS, t.Format = Darwin, MachO
	case t.mentions("windows", "win32", "mingw", "cygwin", "uefi"):
		t.OS, t.Format = Windows, COFF
	case t.mentions("wasi"):
		t.OS = WASI
	case t.mentions("emscripten"):
		t.OS = Emscripten
	case slices.ContainsFunc(strings.Split(text, "-")[1:], namesSystem):
		t.OS = OtherOS
	}
	switch {
	case t.Arch.IsWasm():
		t.Format = Wasm
	case strings.HasSuffix(text, "elf"):
		t.Format = ELF
	case strings.HasSuffix(text, "macho"):
		t.Format = MachO
	}
	return t
}

func namesSystem(part string) bool {
	return !slices.Contains([]string{"", "unknown", "none", "pc", "elf", "eabi", "eabihf", "gnu"}, part)
}

func parseArch(name string) (arch Arch, bigEndian bool) {
	switch name {
	case "":
		return NoArch, false
	case "x86_64", "amd64", "x86_64h":
		return X86_64, false
	case "i386", "i486", "i586", "i686":
		return X86, false
	case "aarch64", "arm64", "arm64e", "arm64ec", "arm64_32", "aarch64_32", "aarch64_be":
		return AArch64, name == "aarch64_be"
	case "riscv32":
		return RISCV32, false
	case "riscv64":
		return RISCV64, false
	case "loongarch32", "loongarch64":
		return LoongArch, false
	case "powerpc64", "ppc64", "powerpc64le", "ppc64le":
		return PowerPC64, !strings.HasSuffix(name, "le")
	case "s390x":
		return S390X, true
	case "wasm32":
		return Wasm32, false
	case "wasm64":
		return Wasm64, false
	}
	if strings.HasPrefix(name, "arm") || strings.HasPrefix(name, "thumb") {
		return ARM, strings.Contains(name, "eb")
	}
	return OtherArch, false
}

// OfGo returns the triple of a Go platform, such as runtime.GOOS and runtime.GOARCH.
func OfGo(goos, goarch string) Triple {
	arch, ok := map[string]string{
		"amd64": "x86_64", "386": "i686", "arm64": "aarch64", "arm": "armv7", "loong64": "loongarch64", "ppc64le": "powerpc64le",
	}[goarch]
	if !ok {
		arch = goarch
	}
	switch {
	case goarch == "wasm":
		return Parse("wasm32-unknown-wasi")
	case goos == "darwin":
		return Parse(arch + "-apple-darwin")
	case goos == "windows":
		return Parse(arch + "-pc-windows-msvc")
	case goos == "linux" && goarch == "arm":
		return Parse(arch + "-unknown-linux-gnueabihf")
	case goos == "linux":
		return Parse(arch + "-unknown-linux-gnu")
	}
	return Parse(arch + "-unknown-" + goos)
}

// String returns the triple as it was given.
func (t Triple) String() string { return t.text }

// ArchName returns the first part of the triple, such as "thumbv7em".
func (t Triple) ArchName() string {
	name, _, _ := strings.Cut(t.text, "-")
	return name
}

// mentions reports whether one of the words stands after the architecture.
func (t Triple) mentions(words ...string) bool {
	rest := t.text[len(t.ArchName()):]
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(rest, word) })
}

// IsILP32 reports whether a 64-bit architecture is used with 32-bit pointers, as in x32.
func (t Triple) IsILP32() bool {
	return t.mentions("gnux32", "muslx32", "ilp32") || strings.HasSuffix(t.ArchName(), "64_32")
}

// IsAndroid reports whether the system is Android, whose OS is Linux.
func (t Triple) IsAndroid() bool { return t.mentions("android") }

// IsMusl reports whether the C library is musl.
func (t Triple) IsMusl() bool { return t.mentions("musl") }

// Multiarch returns the name of the folders in which Debian keeps a Linux target's libraries, such as "x86_64-linux-gnu".
func (t Triple) Multiarch() string {
	library := "gnu"
	if t.IsMusl() {
		library = "musl"
	}
	if t.Arch == ARM {
		if library += "eabi"; t.mentions("eabihf") {
			library += "hf"
		}
	}
	return t.Arch.String() + "-linux-" + library
}

// CanRun reports whether a machine that t describes can call code that was compiled for another
// triple. Vendors and versions do not count, and what the other triple leaves out fits anything.
func (t Triple) CanRun(code Triple) bool {
	return code.Arch == NoArch || t.Arch == code.Arch && t.BigEndian == code.BigEndian && t.IsILP32() == code.IsILP32() &&
		t.Format == code.Format && (code.OS == NoOS || code.OS == t.OS) && (t.Arch != OtherArch || t.ArchName() == code.ArchName())
}
