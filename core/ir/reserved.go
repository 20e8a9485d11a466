package ir

import "strings"

// The variables through which a module tells the code generator something. Each is an array with appending linkage.
const (
	// UsedName lists globals that neither the compiler nor the linker may remove.
	UsedName = "llvm.used"
	// CompilerUsedName lists globals that only the linker may remove.
	CompilerUsedName = "llvm.compiler.used"
	// ConstructorsName lists functions to run at start-up, each as {priority, function, associated variable}.
	ConstructorsName = "llvm.global_ctors"
	// DestructorsName lists functions to run at exit, in the same form.
	DestructorsName = "llvm.global_dtors"
)

// MetadataSection is the section of variables that get no bytes in an object file, such as the strings of annotations.
const MetadataSection = "llvm.metadata"

// IsReservedName reports whether LLVM keeps a global's name for itself, as it does those of intrinsics and of the variables above.
func IsReservedName(name string) bool { return strings.HasPrefix(name, "llvm.") }

// IsUsedList reports whether the global is llvm.used or llvm.compiler.used.
func (g *Global) IsUsedList() bool { return g.name == UsedName || g.name == CompilerUsedName }

// IsStructorList reports whether the global is the list of constructors or that of destructors.
func (g *Global) IsStructorList() bool {
	return g.name == ConstructorsName || g.name == DestructorsName
}
