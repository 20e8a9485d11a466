package target

import (
	"math"
	"strconv"
	"strings"
)

// layouts gives the data layout of each architecture. The first row that fits a triple counts, and
// an empty layout is one that is not known. "?" stands for the byte order and "m:?" for the mangling
// of the object format. "@N" marks what LLVM has from release N on.
var layouts = [...]struct {
	arch   Arch
	fits   func(Triple) bool // nil fits all
	layout string
}{
	{X86_64, Triple.IsILP32, "e-m:?-p:32:32-" + windowsPointers + "-i64:64-i128:128@18-f80:128-n8:16:32:64-S128"},
	{X86_64, nil, "e-m:?-" + windowsPointers + "-i64:64-i128:128@18-f80:128-n8:16:32:64-S128"},
	{X86, mentioning("mingw", "cygwin", "windows-gnu"), "e-m:x-p:32:32-" + windowsPointers + "-i64:64-i128:128@18-f80:32-n8:16:32-a:0:32-S32"},
	{X86, on(Windows), "e-m:x-p:32:32-" + windowsPointers + "-i64:64-i128:128@18-f80:128-n8:16:32-a:0:32-S32"},
	{X86, on(Darwin), ""},
	{X86, nil, "e-m:e-p:32:32-" + windowsPointers + "-i128:128@18-f64:32:64-f80:32-n8:16:32-S128"},
	{AArch64, Triple.IsILP32, ""},
	{AArch64, on(Darwin), "e-m:o-" + windowsPointersSince20 + "-i64:64-i128:128-n32:64-S128-Fn32@19"},
	{AArch64, on(Windows), "e-m:w-" + windowsPointersSince20 + "-p:64:64-i32:32-i64:64-i128:128-n32:64-S128-Fn32@19"},
	{AArch64, nil, "?-m:e-" + windowsPointersSince20 + "-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32@19"},
	{ARM, on(Darwin), ""},
	{ARM, mentioning("eabi", "android", "windows"), "?-m:?-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"},
	{RISCV64, nil, "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"},
	{RISCV32, nil, "e-m:e-p:32:32-i64:64-n32-S128"},
	{Wasm32, on(Emscripten), "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128@20-f128:64-n32:64-S128-ni:1:10:20"},
	{Wasm32, nil, "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128@20-n32:64-S128-ni:1:10:20"},
	{Wasm64, on(Emscripten), "e-m:e-p:64:64-p10:8:8-p20:8:8-i64:64-i128:128@20-f128:64-n32:64-S128-ni:1:10:20"},
	{Wasm64, nil, "e-m:e-p:64:64-p10:8:8-p20:8:8-i64:64-i128:128@20-n32:64-S128-ni:1:10:20"},
	{PowerPC64, func(t Triple) bool { return t.BigEndian }, ""},
	{PowerPC64, on(Linux), "e-m:e-Fn32@17-i64:64-i128:128@20-n32:64-S128-v256:256:256-v512:512:512"},
	{S390X, on(Linux), "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"},
}

const (
	windowsPointers        = "p270:32:32-p271:32:32-p272:64:64"
	windowsPointersSince20 = "p270:32:32@20-p271:32:32@20-p272:64:64@20"
)

func on(os OS) func(Triple) bool { return func(t Triple) bool { return t.OS == os } }

func mentioning(words ...string) func(Triple) bool {
	return func(t Triple) bool { return t.mentions(words...) }
}

// Layout returns the data layout that a release of LLVM gives the target, or "" if that is not known.
// It knows x86, AArch64, 32-bit Arm, RISC-V, WebAssembly, and Linux on ppc64le and s390x.
func (t Triple) Layout(release int) string {
	for _, row := range layouts {
		if row.arch != t.Arch || row.fits != nil && !row.fits(t) {
			continue
		}
		var specs []string
		for spec := range strings.SplitSeq(row.layout, "-") {
			spec, after, _ := strings.Cut(spec, "@")
			switch since, _ := strconv.Atoi(after); {
			case since > release:
			case spec == "?" && t.BigEndian:
				specs = append(specs, "E")
			case spec == "?":
				specs = append(specs, "e")
			case spec == "m:?":
				specs = append(specs, [...]string{ELF: "m:e", MachO: "m:o", COFF: "m:w", Wasm: "m:e"}[t.Format])
			default:
				specs = append(specs, spec)
			}
		}
		return strings.Join(specs, "-")
	}
	return ""
}

// Two layouts between which those of all targets with pointers of at most 64 bits lie. What a layout
// leaves out is LLVM's default, which aligns a vector to its size.
const (
	widestLayout    = "e-i64:64-i128:128-f80:128"
	narrowestLayout = "E-p:32:32-i64:32-f64:32-f80:32-f128:32-v64:32-v128:32-v256:32-v512:32"
)

// PossibleLayouts returns the layouts under which LLVM may compile a module for the target, given
// the module's own, which may be "". The first is the one to go by. known is false if the others are
// only bounds, as neither the triple nor the module says anything.
//
// LLVM has raised the alignment of i128 on several targets, and applies that to older modules as it reads them.
func (t Triple) PossibleLayouts(written string) (possible []string, known bool) {
	oldest, newest := t.Layout(0), t.Layout(math.MaxInt)
	switch {
	case written == "" && newest == "":
		return []string{"", widestLayout, narrowestLayout}, false
	case written == "":
		return []string{newest, oldest}, true
	case strings.Contains(written, "i128:") || newest != "" && !strings.Contains(newest, "i128:"):
		return []string{written}, true
	case t.Arch == X86 && strings.Contains(newest, "f80:128"):
		return []string{written, written + "-i128:128-f80:128"}, true
	}
	return []string{written, written + "-i128:128"}, true
}
