package target

import (
	"fmt"
	"slices"
	"strings"
)

const (
	x86V2       = "+sse4.2,+crc32,+popcnt,+cx16"
	x86V3       = x86V2 + ",+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe"
	x86AVX512   = ",+avx512bw,+avx512cd,+avx512dq,+avx512vl"
	x86Skylake  = x86V3 + ",+pclmul,+adx,+aes"
	x86Family15 = x86V2 + ",+sse4a,+avx,+aes,+pclmul,+lzcnt,+bmi,+f16c"
	armV82      = "+crc,+lse,+rcpc,+fullfp16,+dotprod"
	wasmLime    = "+sign-ext,+nontrapping-fptoint,+mutable-globals,+multivalue"
	wasmGeneric = wasmLime + ",+bulk-memory,+reference-types"
)

// cpus gives what each CPU has beyond its architecture's baseline.
var cpus = [...]struct {
	arch            Arch
	names, features string
}{
	{X86_64, "x86-64 k8 opteron athlon64", ""},
	{X86_64, "x86-64-v2 nehalem corei7", x86V2},
	{X86_64, "x86-64-v3", x86V3},
	{X86_64, "x86-64-v4", x86V3 + x86AVX512},
	{X86_64, "nocona", "+sse3,+cx16"},
	{X86_64, "core2", "+ssse3,+cx16"},
	{X86_64, "penryn", "+sse4.1,+cx16"},
	{X86_64, "bonnell atom", "+ssse3,+cx16,+movbe"},
	{X86_64, "silvermont", x86V2 + ",+movbe,+pclmul"},
	{X86_64, "goldmont goldmont-plus tremont", x86V2 + ",+movbe,+pclmul,+aes,+sha"},
	{X86_64, "westmere", x86V2 + ",+pclmul"},
	{X86_64, "sandybridge corei7-avx", x86V2 + ",+pclmul,+avx"},
	{X86_64, "ivybridge core-avx-i", x86V2 + ",+pclmul,+f16c"},
	{X86_64, "haswell core-avx2", x86V3 + ",+pclmul"},
	{X86_64, "broadwell", x86V3 + ",+pclmul,+adx"},
	{X86_64, "skylake", x86Skylake},
	{X86_64, "skylake-avx512 cascadelake cooperlake", x86Skylake + x86AVX512},
	{X86_64, "cannonlake icelake-client icelake-server tigerlake rocketlake", x86Skylake + x86AVX512 + ",+sha"},
	{X86_64, "sapphirerapids emeraldrapids graniterapids", x86Skylake + x86AVX512 + ",+sha"},
	{X86_64, "alderlake raptorlake meteorlake arrowlake lunarlake sierraforest gracemont", x86Skylake + ",+sha"},
	{X86_64, "amdfam10 barcelona", "+sse4a,+cx16,+lzcnt,+popcnt"},
	{X86_64, "btver2", x86Family15 + ",+movbe"},
	{X86_64, "bdver2 bdver3", x86Family15 + ",+fma"},
	{X86_64, "znver1 znver2 znver3", x86Skylake + ",+sha,+sse4a"},
	{X86_64, "znver4 znver5", x86Skylake + x86AVX512 + ",+sha,+sse4a"},

	{AArch64, "cortex-a53 cortex-a57 cortex-a72", "+crc,+aes,+sha2"},
	{AArch64, "cortex-a55 cortex-a76 cortex-a78 cortex-x1 neoverse-n1 ampere1", armV82 + ",+aes,+sha2"},
	{AArch64, "apple-m1 apple-m2 apple-m3 apple-m4", armV82 + ",+aes,+sha2"},
	{AArch64, "neoverse-v1", armV82 + ",+aes,+sha2,+sve"},
	{AArch64, "cortex-a710 cortex-x2 neoverse-n2 neoverse-v2", armV82 + ",+sve2"},

	{ARM, "arm7tdmi cortex-m0", ""},
	{ARM, "arm1176jzf-s", "+vfp2"},
	{ARM, "cortex-m3", "+thumb2"},
	{ARM, "cortex-a8 cortex-a9", "+thumb2,+vfp3,+neon"},
	{ARM, "cortex-a7 cortex-a15", "+thumb2,+vfp4,+neon,+hwdiv-arm"},

	{Wasm32, "mvp", ""},
	{Wasm32, "lime1", wasmLime},
	{Wasm32, "generic", wasmGeneric},
	{Wasm32, "bleeding-edge", wasmGeneric + ",+simd128,+atomics,+tail-call,+exception-handling"},
}

// Baseline returns the features that every CPU of the target has.
func (t Triple) Baseline() Features {
	var s Features
	switch {
	case t.Arch == X86_64:
		s = s.With(SSE2)
	case t.Arch == AArch64:
		s = s.With(NEON)
	case t.Arch == ARM && t.hasThumb2():
		s = s.With(Thumb2)
	}
	if t.Arch == ARM && t.mentions("eabihf") {
		s = s.With(VFP2)
	}
	return s
}

func (t Triple) hasThumb2() bool {
	_, version, _ := strings.Cut(t.ArchName(), "v")
	return version >= "7" && !strings.HasPrefix(version, "8m.base") || strings.HasPrefix(version, "6t2")
}

// CPU returns the features of a CPU as LLVM names it. "" is the baseline, and so is "generic"
// except on WebAssembly, where LLVM gives that name to what today's engines have.
func (t Triple) CPU(name string) (Features, error) {
	for _, row := range cpus {
		if row.arch == t.Arch && strings.Contains(row.names, name) && slices.Contains(strings.Fields(row.names), name) {
			return t.Apply(t.Baseline(), row.features), nil
		}
	}
	if name == "" || name == "generic" {
		return t.Baseline(), nil
	}
	return t.Baseline(), fmt.Errorf("unknown CPU %q for %s; the CPUs are %s", name, t.ArchName(), strings.Join(t.CPUs(), ", "))
}

// CPUs returns the names that CPU takes, sorted.
func (t Triple) CPUs() []string {
	names := []string{"generic"}
	for _, row := range cpus {
		if row.arch == t.Arch {
			names = append(names, strings.Fields(row.names)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
