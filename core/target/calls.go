package target

import "strings"

// HasTailCalls reports whether LLVM can honour musttail on an indirect call, given a function's features.
// With no triple it is true, as it is of every host that can run the code.
func (t Triple) HasTailCalls(features Features) bool {
	switch t.Arch {
	case Wasm32, Wasm64:
		return features.Has(TailCall)
	case ARM:
		// Thumb-1 has none. Armv8-M Baseline is Thumb-1 with just enough added.
		name := t.ArchName()
		thumbOnly := strings.HasPrefix(name, "thumbv") || strings.HasPrefix(name, "armv6m")
		return !thumbOnly || t.hasThumb2() || strings.Contains(name, "v8m")
	case NoArch, X86, X86_64, AArch64, RISCV32, RISCV64, LoongArch:
		return true
	}
	return false
}

// Registers counts registers by class. A vector of 16 bytes takes one Float.
type Registers struct{ Integer, Float int }

// ResultRegisters returns what a function can return, as the members of a struct, without going through memory.
// That is LLVM's rule for IR, which may allow more than C does.
func (t Triple) ResultRegisters() Registers {
	switch t.Arch {
	case NoArch, X86_64:
		return Registers{3, 2}
	case AArch64:
		return Registers{8, 8}
	case ARM:
		return Registers{4, 0}
	case RISCV32, RISCV64:
		return Registers{2, 2}
	case Wasm32, Wasm64:
		return Registers{1, 0}
	}
	return Registers{2, 0}
}

// ArgumentRegisters returns how many registers the C calling convention passes arguments in.
// It is none for a target that is not known, or that has no registers.
func (t Triple) ArgumentRegisters() Registers {
	switch {
	case t.Arch == X86_64 && t.OS == Windows:
		return Registers{4, 4}
	case t.Arch == X86_64:
		return Registers{6, 8}
	case t.Arch == AArch64 || t.Arch == RISCV32 || t.Arch == RISCV64:
		return Registers{8, 8}
	case t.Arch == ARM:
		return Registers{4, 0}
	}
	return Registers{}
}
