package tenon

import (
	"fmt"
	"io"

	"github.com/tenon/tenon/core/bitcode"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
)

// Options are what reading, verifying and writing share.
type Options struct {
	// Jobs is the most cores to use; 0 means all.
	Jobs int
}

// A Format is a way to store a module.
type Format string

// The formats.
const (
	Text    Format = "text"
	Bitcode Format = "bitcode"
)

// FormatOf tells bitcode, bare or in its wrapper, from anything else by its first bytes.
func FormatOf(data []byte) Format {
	if bitcode.Is(data) {
		return Bitcode
	}
	return Text
}

// Read parses text or bitcode, without verifying it. Diagnostics call the input name.
// The module points into data, which must not change while the module is in use.
func Read(name string, data []byte, options Options) (m *ir.Module, err error) {
	defer contain(&err, "reading "+name)
	if FormatOf(data) == Bitcode {
		return bitcode.Parse(name, data, bitcode.Options{Jobs: options.Jobs})
	}
	return text.Parse(name, data, text.Options{Jobs: options.Jobs})
}

// Verify checks a module by LLVM's rules. The module is valid if the list's Err is nil.
// As in LLVM, broken debug info is a warning, and is dropped from the module.
func Verify(m *ir.Module, options Options) diag.List {
	return diagnose("verifying", func() diag.List { return verify.Module(m, verify.Options{Jobs: options.Jobs}) })
}

// Load is Read and then Verify: it returns a module that passes and explanations can rely on.
// On failure the error holds the warnings too.
func Load(name string, data []byte, options Options) (m *ir.Module, warnings diag.List, err error) {
	if m, err = Read(name, data, options); err != nil {
		return nil, nil, err
	}
	if warnings = Verify(m, options); warnings.Err() != nil {
		return nil, nil, warnings
	}
	return m, warnings, nil
}

// Write writes a module in its own dialect.
func Write(w io.Writer, m *ir.Module, format Format, options Options) (err error) {
	defer contain(&err, "writing")
	switch format {
	case Text:
		return text.Write(w, m, text.Options{Jobs: options.Jobs})
	case Bitcode:
		return bitcode.Write(w, m, bitcode.Options{Jobs: options.Jobs})
	}
	return fmt.Errorf("unknown format %q; the formats are %s and %s", format, Text, Bitcode)
}

// contain, when deferred, turns a panic into an error, so that none leaves a public call.
func contain(err *error, doing string) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("internal error while %s: %v", doing, r)
	}
}

// diagnose is contain for a call that returns diagnostics.
func diagnose(doing string, do func() diag.List) (list diag.List) {
	var err error
	defer func() { list = append(list, diag.From(err)...) }()
	defer contain(&err, doing)
	return do()
}
