package target

import "strings"

// A Feature is an extension of an instruction set. Only those that can change the code that Tenon
// makes, or whether it can run, are listed.
type Feature uint8

// The features of x86.
const (
	SSE Feature = iota
	SSE2
	SSE3
	SSSE3
	SSE41
	SSE42
	SSE4A
	AVX
	AVX2
	AVX512F
	AVX512BW
	AVX512CD
	AVX512DQ
	AVX512VL
	FMA
	F16C
	BMI
	BMI2
	LZCNT
	POPCNT
	MOVBE
	CX16
	CRC32
	ADX
	AES
	PCLMUL
	SHA

	// The features of AArch64 and ARM.
	NEON
	CRC
	LSE // AArch64's atomic instructions
	RCPC
	FullFP16
	DotProd
	ArmAES
	SHA2
	SVE
	SVE2
	VFP2
	VFP3
	VFP4
	HardwareDivide // in ARM state
	Thumb2

	// The features of WebAssembly.
	SignExt
	NontrappingFPToInt
	BulkMemory
	MutableGlobals
	Multivalue
	ReferenceTypes
	SIMD128
	Atomics
	TailCall
	ExceptionHandling

	numFeatures
)

// A featureRow gives a feature LLVM's name for it, and the features that it builds on.
type featureRow struct {
	name    string
	implies Features
}

var featureRows = [numFeatures]featureRow{
	SSE: {"sse", 0}, SSE2: {"sse2", 1 << SSE}, SSE3: {"sse3", 1 << SSE2}, SSSE3: {"ssse3", 1 << SSE3},
	SSE41: {"sse4.1", 1 << SSSE3}, SSE42: {"sse4.2", 1 << SSE41}, SSE4A: {"sse4a", 1 << SSE3},
	AVX: {"avx", 1 << SSE42}, AVX2: {"avx2", 1 << AVX}, FMA: {"fma", 1 << AVX}, F16C: {"f16c", 1 << AVX},
	AVX512F: {"avx512f", 1<<AVX2 | 1<<FMA | 1<<F16C}, AVX512BW: {"avx512bw", 1 << AVX512F}, AVX512CD: {"avx512cd", 1 << AVX512F},
	AVX512DQ: {"avx512dq", 1 << AVX512F}, AVX512VL: {"avx512vl", 1 << AVX512F},
	BMI: {"bmi", 0}, BMI2: {"bmi2", 0}, LZCNT: {"lzcnt", 0}, POPCNT: {"popcnt", 0}, MOVBE: {"movbe", 0}, CX16: {"cx16", 0},
	CRC32: {"crc32", 0}, ADX: {"adx", 0}, AES: {"aes", 1 << SSE2}, PCLMUL: {"pclmul", 1 << SSE2}, SHA: {"sha", 1 << SSE2},

	NEON: {"neon", 0}, CRC: {"crc", 0}, LSE: {"lse", 0}, RCPC: {"rcpc", 0}, FullFP16: {"fullfp16", 0}, DotProd: {"dotprod", 1 << NEON},
	ArmAES: {"aes", 1 << NEON}, SHA2: {"sha2", 1 << NEON}, SVE: {"sve", 1 << FullFP16}, SVE2: {"sve2", 1 << SVE},
	VFP2: {"vfp2", 0}, VFP3: {"vfp3", 1 << VFP2}, VFP4: {"vfp4", 1 << VFP3}, HardwareDivide: {"hwdiv-arm", 0}, Thumb2: {"thumb2", 0},

	SignExt: {"sign-ext", 0}, NontrappingFPToInt: {"nontrapping-fptoint", 0}, BulkMemory: {"bulk-memory", 0},
	MutableGlobals: {"mutable-globals", 0}, Multivalue: {"multivalue", 0}, ReferenceTypes: {"reference-types", 0},
	SIMD128: {"simd128", 0}, Atomics: {"atomics", 0}, TailCall: {"tail-call", 0}, ExceptionHandling: {"exception-handling", 0},
}

// String returns LLVM's name for the feature.
func (f Feature) String() string { return featureRows[f].name }

// Features is a set of features. Sets are joined with |.
type Features uint64

// Has reports whether the set holds a feature.
func (s Features) Has(f Feature) bool { return s>>f&1 != 0 }

// With returns the set with more features, and those that they build on.
func (s Features) With(features ...Feature) Features {
	for _, f := range features {
		s |= 1 << f
		for base := range numFeatures {
			if featureRows[f].implies.Has(base) && !s.Has(base) {
				s = s.With(base)
			}
		}
	}
	return s
}

// Without returns the set without a feature, and without those that build on it.
func (s Features) Without(f Feature) Features {
	s &^= 1 << f
	for above := range numFeatures {
		if s.Has(above) && featureRows[above].implies.Has(f) {
			s = s.Without(above)
		}
	}
	return s
}

// String returns the set as a "target-features" attribute spells it.
func (s Features) String() string {
	var names []string
	for f := range numFeatures {
		if s.Has(f) {
			names = append(names, "+"+f.String())
		}
	}
	return strings.Join(names, ",")
}

// featuresOf returns the bounds of an architecture's features.
func featuresOf(arch Arch) (first, end Feature) {
	switch {
	case arch.IsX86():
		return SSE, NEON
	case arch == AArch64 || arch == ARM:
		return NEON, SignExt
	case arch.IsWasm():
		return SignExt, numFeatures
	}
	return 0, 0
}

// Apply returns a set changed by a list such as "+avx2,-fma", as in a function's "target-features".
// It passes over features that it does not know.
func (t Triple) Apply(s Features, list string) Features {
	first, end := featuresOf(t.Arch)
	for item := range strings.SplitSeq(list, ",") {
		for f := first; f < end && item != ""; f++ {
			switch {
			case item[1:] != featureRows[f].name:
			case item[0] == '+':
				s = s.With(f)
			case item[0] == '-':
				s = s.Without(f)
			}
		}
	}
	return s
}
