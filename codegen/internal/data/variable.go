package data

import (
	"sync/atomic"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
)

const (
	// MaxVariable is the most bytes of a global variable, since code reaches all data with 32-bit distances.
	MaxVariable = 1<<31 - 1
	// MaxContent is the most bytes of a module's code, and again of its initialised variables. One line of IR can
	// ask for any amount, and all of it is held in memory twice while it is written.
	MaxContent = 1 << 29
)

// A Budget counts bytes towards MaxContent. Several goroutines may share it.
type Budget struct{ spent atomic.Uint64 }

// Spend counts some bytes, and the padding that may go before them.
func (b *Budget) Spend(bytes, align uint64) { b.spent.Add(bytes + align) }

// IsExceeded reports whether too much has been spent.
func (b *Budget) IsExceeded() bool { return b.spent.Load() > MaxContent }

// CheckCode returns the refusal of a module whose functions have exceeded the budget. It names none, as which came last depends on timing.
func (b *Budget) CheckCode(m *ir.Module) (err error) {
	defer refuse.Catch(&err, m, nil)
	if b.IsExceeded() {
		refuse.Construct("a module with more than %d bytes of code", MaxContent)
	}
	return nil
}

// IsSpecial reports whether a variable is a message to the compiler, such as llvm.used, and not data.
func IsSpecial(g *ir.Global) bool {
	return g.Linkage == ir.Appending && ir.IsReservedName(g.Name()) || g.Section == ir.MetadataSection
}

// IsBlank reports whether a variable starts as nothing but zeros.
func IsBlank(m *ir.Module, g *ir.Global) bool { return m.IsZero(g.Init) || m.IsUndefined(g.Init) }

// SizeOf returns the bytes of a variable, and refuses one that no object file can hold.
func SizeOf(m *ir.Module, g *ir.Global) uint64 {
	size := m.Layout().Size(g.ValueType)
	if size > MaxVariable {
		refuse.Construct("a variable of %d bytes; the limit is %d", size, MaxVariable)
	}
	if g.Linkage == ir.Appending {
		refuse.Construct("appending linkage")
	}
	legalize.RequireAlignment(g.Align.Bytes())
	return size
}

// Content returns the initial bytes of a variable, at least one, and the fields that need relocations.
func Content(m *ir.Module, g *ir.Global, budget *Budget) ([]byte, []Reference) {
	size := max(1, SizeOf(m, g))
	if budget.Spend(size, g.Align.Bytes()); budget.IsExceeded() {
		refuse.Construct("a module with more than %d bytes of initialised variables", MaxContent)
	}
	content := make([]byte, size)
	return content, Put(m, content, g.Init)
}
