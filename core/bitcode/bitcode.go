// Package bitcode reads and writes LLVM's binary form of a module, the .bc file.
//
// It reads what LLVM 7 to 23 writes, bare or in its wrapper. It writes each part of a module with
// the oldest record that holds it, so the release that the module came from reads the result, from
// LLVM 15 on, and so do later ones. Use-list orders and ThinLTO summaries are dropped.
package bitcode

import (
	"io"
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/par"
)

// bytesPerJob is the least input that is worth another core.
const bytesPerJob = 4 << 10

// Options adjust reading and writing. The result does not depend on them.
type Options struct {
	// Jobs is how many cores to use; 0 means all.
	Jobs int
}

// Is reports whether data starts as bitcode does, bare or in its wrapper.
func Is(data []byte) bool {
	return strings.HasPrefix(asString(data), magic) || strings.HasPrefix(asString(data), wrapperMagic)
}

// Parse reads a module, in the dialect of the LLVM that wrote it. It does not verify the module.
// The module's names point into data, which must not change afterwards. name is for messages,
// and any error is a *diag.Diagnostic.
func Parse(name string, data []byte, options Options) (*ir.Module, error) {
	jobs := par.Workers(options.Jobs, len(data)/bytesPerJob)
	m, err := read(name, data, jobs)
	if err != nil && jobs > 1 {
		return read(name, data, 1)
	}
	return m, err
}

// Write writes a valid module. Types and metadata that nothing refers to are left out.
// It refuses a module that HadSummary if losing that summary could change the linked program.
func Write(w io.Writer, m *ir.Module, options Options) error { return write(w, m, options.Jobs) }
