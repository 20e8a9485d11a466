package ir

// An Enum spells the values of an enumeration or a set of flags.
type Enum []struct {
	Name  string
	Value uint64
}

// Name returns the first spelling of a value, or "".
func (e Enum) Name(value uint64) string {
	// Most enumerations are nearly dense, so try the value's own row first.
	for i := min(value, uint64(len(e)-1)); i+2 >= value && i < uint64(len(e)); i-- {
		if e[i].Value == value {
			return e[i].Name
		}
	}
	for _, row := range e {
		if row.Value == value {
			return row.Name
		}
	}
	return ""
}

// Lookup returns the value with a spelling.
func (e Enum) Lookup(name string) (uint64, bool) {
	for _, row := range e {
		if row.Name == name {
			return row.Value, true
		}
	}
	return 0, false
}

// A Predicate is the condition of a comparison. It has the number that bitcode gives it.
type Predicate uint8

// The predicates of fcmp.
const (
	FloatFalse Predicate = iota
	FloatOEQ
	FloatOGT
	FloatOGE
	FloatOLT
	FloatOLE
	FloatONE
	FloatORD
	FloatUNO
	FloatUEQ
	FloatUGT
	FloatUGE
	FloatULT
	FloatULE
	FloatUNE
	FloatTrue
)

// The predicates of icmp.
const (
	EQ Predicate = iota + 32
	NE
	UGT
	UGE
	ULT
	ULE
	SGT
	SGE
	SLT
	SLE
)

// An Ordering is the memory ordering of an atomic operation. It has the number that bitcode gives it.
type Ordering uint8

// The orderings.
const (
	NotAtomic Ordering = iota
	Unordered
	Monotonic
	Acquire
	Release
	AcqRel
	SeqCst
)

// An RMWOp is the operation of an atomicrmw. It has the number that bitcode gives it.
type RMWOp uint8

// The operations of atomicrmw.
const (
	RMWXchg RMWOp = iota
	RMWAdd
	RMWSub
	RMWAnd
	RMWNand
	RMWOr
	RMWXor
	RMWMax
	RMWMin
	RMWUMax
	RMWUMin
	RMWFAdd
	RMWFSub
	RMWFMax
	RMWFMin
	RMWUIncWrap
	RMWUDecWrap
	RMWUSubCond
	RMWUSubSat
	RMWFMaximum
	RMWFMinimum
	RMWFMaximumNum
	RMWFMinimumNum
)

// A CallConv is a calling convention, by LLVM's number.
type CallConv uint16

// The calling conventions that do not belong to one target.
const (
	CallC         CallConv = 0
	CallFast      CallConv = 8
	CallCold      CallConv = 9
	CallSwift     CallConv = 16
	CallTail      CallConv = 18
	CallSwiftTail CallConv = 20
	// CallRISCVVLS is riscv_vls_cc(32); each of the next eleven doubles the length.
	CallRISCVVLS CallConv = 112
	MaxCallConv  CallConv = 1023
)

// A Linkage says how a global's definition combines with those of other modules.
type Linkage uint8

// The linkages.
const (
	External Linkage = iota
	Private
	Internal
	AvailableExternally
	LinkOnce
	LinkOnceODR
	WeakAny
	WeakODR
	Common
	Appending
	ExternWeak
)

// IsLocal reports whether only this module can name the global.
func (l Linkage) IsLocal() bool { return l == Private || l == Internal }

// A Visibility says whether a global is seen outside its shared object.
type Visibility uint8

// The visibilities.
const (
	DefaultVisibility Visibility = iota
	Hidden
	Protected
)

// A DLLStorage is a global's storage class on Windows.
type DLLStorage uint8

// The storage classes.
const (
	NoDLLStorage DLLStorage = iota
	DLLImport
	DLLExport
)

// A TLSModel says whether a global is thread-local, and how.
type TLSModel uint8

// The models of thread-local storage.
const (
	NotThreadLocal TLSModel = iota
	GeneralDynamic
	LocalDynamic
	InitialExec
	LocalExec
)

// An UnnamedAddr says whether a global's address matters.
type UnnamedAddr uint8

// How far a global's address does not matter.
const (
	NamedAddr UnnamedAddr = iota
	GlobalUnnamedAddr
	LocalUnnamedAddr
)

// A Sanitizer is a set of a variable's marks for sanitizers, with the bits that bitcode gives them.
type Sanitizer uint8

// A ComdatKind says which of several like-named comdats a linker keeps. It has the number that bitcode gives it.
type ComdatKind uint8

// The kinds of comdat.
const (
	ComdatAny ComdatKind = iota + 1
	ComdatExactMatch
	ComdatLargest
	ComdatNoDeduplicate
	ComdatSameSize
)

// The spellings of the enumerations.
var (
	FloatPredicates = Enum{
		{"false", 0}, {"oeq", 1}, {"ogt", 2}, {"oge", 3}, {"olt", 4}, {"ole", 5}, {"one", 6}, {"ord", 7},
		{"uno", 8}, {"ueq", 9}, {"ugt", 10}, {"uge", 11}, {"ult", 12}, {"ule", 13}, {"une", 14}, {"true", 15},
	}
	IntPredicates = Enum{
		{"eq", 32}, {"ne", 33}, {"ugt", 34}, {"uge", 35}, {"ult", 36}, {"ule", 37},
		{"sgt", 38}, {"sge", 39}, {"slt", 40}, {"sle", 41},
	}
	Orderings = Enum{{"unordered", 1}, {"monotonic", 2}, {"acquire", 3}, {"release", 4}, {"acq_rel", 5}, {"seq_cst", 6}}
	RMWOps    = Enum{
		{"xchg", 0}, {"add", 1}, {"sub", 2}, {"and", 3}, {"nand", 4}, {"or", 5}, {"xor", 6}, {"max", 7}, {"min", 8},
		{"umax", 9}, {"umin", 10}, {"fadd", 11}, {"fsub", 12}, {"fmax", 13}, {"fmin", 14}, {"uinc_wrap", 15},
		{"udec_wrap", 16}, {"usub_cond", 17}, {"usub_sat", 18}, {"fmaximum", 19}, {"fminimum", 20},
		{"fmaximumnum", 21}, {"fminimumnum", 22},
	}
	Linkages = Enum{
		{"external", 0}, {"private", 1}, {"internal", 2}, {"available_externally", 3}, {"linkonce", 4},
		{"linkonce_odr", 5}, {"weak", 6}, {"weak_odr", 7}, {"common", 8}, {"appending", 9}, {"extern_weak", 10},
	}
	Visibilities = Enum{{"default", 0}, {"hidden", 1}, {"protected", 2}}
	DLLStorages  = Enum{{"dllimport", 1}, {"dllexport", 2}}
	TLSModels    = Enum{{"localdynamic", 2}, {"initialexec", 3}, {"localexec", 4}}
	UnnamedAddrs = Enum{{"unnamed_addr", 1}, {"local_unnamed_addr", 2}}
	Sanitizers   = Enum{
		{"no_sanitize_address", 1}, {"no_sanitize_hwaddress", 2}, {"sanitize_memtag", 4}, {"sanitize_address_dyninit", 8},
	}
	CodeModels  = Enum{{"tiny", 1}, {"small", 2}, {"kernel", 3}, {"medium", 4}, {"large", 5}}
	ComdatKinds = Enum{{"any", 1}, {"exactmatch", 2}, {"largest", 3}, {"nodeduplicate", 4}, {"samesize", 5}}
	CallConvs   = Enum{
		{"ccc", 0}, {"fastcc", 8}, {"coldcc", 9}, {"ghccc", 10}, {"webkit_jscc", 12}, {"anyregcc", 13},
		{"preserve_mostcc", 14}, {"preserve_allcc", 15}, {"swiftcc", 16}, {"cxx_fast_tlscc", 17}, {"tailcc", 18},
		{"cfguard_checkcc", 19}, {"swifttailcc", 20}, {"preserve_nonecc", 21},
		{"x86_stdcallcc", 64}, {"x86_fastcallcc", 65}, {"arm_apcscc", 66}, {"arm_aapcscc", 67}, {"arm_aapcs_vfpcc", 68},
		{"msp430_intrcc", 69}, {"x86_thiscallcc", 70}, {"ptx_kernel", 71}, {"ptx_device", 72}, {"spir_func", 75},
		{"spir_kernel", 76}, {"intel_ocl_bicc", 77}, {"x86_64_sysvcc", 78}, {"win64cc", 79}, {"x86_vectorcallcc", 80},
		{"hhvmcc", 81}, {"hhvm_ccc", 82}, {"x86_intrcc", 83}, {"avr_intrcc", 84}, {"avr_signalcc", 85},
		{"amdgpu_vs", 87}, {"amdgpu_gs", 88}, {"amdgpu_ps", 89}, {"amdgpu_cs", 90}, {"amdgpu_kernel", 91},
		{"x86_regcallcc", 92}, {"amdgpu_hs", 93}, {"amdgpu_ls", 95}, {"amdgpu_es", 96}, {"aarch64_vector_pcs", 97},
		{"aarch64_sve_vector_pcs", 98}, {"amdgpu_gfx", 100}, {"aarch64_sme_preservemost_from_x0", 102},
		{"aarch64_sme_preservemost_from_x2", 103}, {"amdgpu_cs_chain", 104}, {"amdgpu_cs_chain_preserve", 105},
		{"m68k_rtdcc", 106}, {"graalcc", 107}, {"riscv_vector_cc", 110}, {"aarch64_sme_preservemost_from_x1", 111},
		{"amdgpu_gfx_whole_wave", 124}, {"cheriot_compartmentcallcc", 125}, {"cheriot_compartmentcalleecc", 126},
		{"cheriot_librarycallcc", 127},
	}
)
