package ir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// targetLayouts gives the data layout of each architecture; the first row that fits a triple
// counts. "m:?" stands for the mangling of the object format, and "@N" marks what LLVM has from release N on.
var targetLayouts = [...]struct {
	arch    string
	markers []string // words that the rest of the triple must have one of, if there are any
	layout  string
}{
	{"x86_64", []string{"gnux32", "muslx32"}, "e-m:?-p:32:32-" + windowsPointers + "-i64:64-i128:128@18-f80:128-n8:16:32:64-S128"},
	{"x86_64", nil, "e-m:?-" + windowsPointers + "-i64:64-i128:128@18-f80:128-n8:16:32:64-S128"},
	{"i386", []string{"mingw", "cygwin", "windows-gnu"}, "e-m:x-p:32:32-" + windowsPointers + "-i64:64-i128:128@18-f80:32-n8:16:32-a:0:32-S32"},
	{"i386", windowsSystems, "e-m:x-p:32:32-" + windowsPointers + "-i64:64-i128:128@18-f80:128-n8:16:32-a:0:32-S32"},
	{"i386", appleSystems, ""},
	{"i386", nil, "e-m:e-p:32:32-" + windowsPointers + "-i128:128@18-f64:32:64-f80:32-n8:16:32-S128"},
	{"aarch64", []string{"ilp32"}, ""},
	{"aarch64", appleSystems, "e-m:o-" + windowsPointersSince20 + "-i64:64-i128:128-n32:64-S128-Fn32@19"},
	{"aarch64", windowsSystems, "e-m:w-" + windowsPointersSince20 + "-p:64:64-i32:32-i64:64-i128:128-n32:64-S128-Fn32@19"},
	{"aarch64", nil, "e-m:e-" + windowsPointersSince20 + "-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32@19"},
	{"aarch64_be", nil, "E-m:e-" + windowsPointersSince20 + "-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32@19"},
	{"arm", appleSystems, ""},
	{"arm", []string{"eabi", "android", "windows"}, "e-m:?-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"},
	{"riscv64", nil, "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"},
	{"riscv32", nil, "e-m:e-p:32:32-i64:64-n32-S128"},
	{"wasm32", []string{"emscripten"}, "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128@20-f128:64-n32:64-S128-ni:1:10:20"},
	{"wasm32", nil, "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128@20-n32:64-S128-ni:1:10:20"},
	{"wasm64", []string{"emscripten"}, "e-m:e-p:64:64-p10:8:8-p20:8:8-i64:64-i128:128@20-f128:64-n32:64-S128-ni:1:10:20"},
	{"wasm64", nil, "e-m:e-p:64:64-p10:8:8-p20:8:8-i64:64-i128:128@20-n32:64-S128-ni:1:10:20"},
	{"powerpc64le", []string{"linux"}, "e-m:e-Fn32@17-i64:64-i128:128@20-n32:64-S128-v256:256:256-v512:512:512"},
	{"s390x", []string{"linux"}, "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"},
}

const (
	windowsPointers        = "p270:32:32-p271:32:32-p272:64:64"
	windowsPointersSince20 = "p270:32:32@20-p271:32:32@20-p272:64:64@20"
)

var (
	appleSystems   = []string{"apple", "darwin", "macos"}
	windowsSystems = []string{"windows", "win32", "mingw", "cygwin", "uefi"}
)

func canonicalArch(arch string) string {
	switch arch {
	case "amd64", "x86_64h":
		return "x86_64"
	case "i486", "i586", "i686":
		return "i386"
	case "arm64", "arm64e":
		return "aarch64"
	case "ppc64le":
		return "powerpc64le"
	}
	if (strings.HasPrefix(arch, "armv") || strings.HasPrefix(arch, "thumb")) && !strings.Contains(arch, "eb") {
		return "arm"
	}
	return arch
}

// SetTarget sets the module's Triple, and the data layout that the LLVM of its Dialect gives that
// target. It knows x86, AArch64, 32-bit Arm, RISC-V, WebAssembly, and Linux on ppc64le and s390x.
// For any other, set Triple and call SetLayout.
func (m *Module) SetTarget(triple string) error {
	arch, system, _ := strings.Cut(triple, "-")
	has := func(words []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(system, word) })
	}
	mangling := "m:e"
	if has(appleSystems) {
		mangling = "m:o"
	} else if has(windowsSystems) {
		mangling = "m:w"
	}
	for _, row := range targetLayouts {
		if row.arch != canonicalArch(arch) || row.markers != nil && !has(row.markers) {
			continue
		}
		if row.layout == "" {
			break
		}
		var specs []string
		for spec := range strings.SplitSeq(strings.Replace(row.layout, "m:?", mangling, 1), "-") {
			spec, release, _ := strings.Cut(spec, "@")
			if since, _ := strconv.Atoi(release); since <= m.Dialect.Version {
				specs = append(specs, spec)
			}
		}
		m.Triple = triple
		return m.SetLayout(strings.Join(specs, "-"))
	}
	return fmt.Errorf("no data layout is known for the target %q; give one with SetLayout", triple)
}
