// Package source tells C++ files by their names. It stands apart from package cxx, so that
// builds that cannot start a compiler can use it.
package source

import (
	"path/filepath"
	"slices"
	"strings"
)

// IsCXX reports whether a path names C++ source or a header.
func IsCXX(path string) bool {
	return filepath.Ext(path) == ".C" || IsHeader(path) || hasExtension(path, ".cpp", ".cc", ".cxx", ".c++", ".cp", ".ii", ".cppm", ".ixx")
}

// IsHeader reports whether a path names a header.
func IsHeader(path string) bool { return hasExtension(path, ".h", ".hpp", ".hh", ".hxx", ".h++") }

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// InsideCcache is a variable that is set when ccache starts tenon as its prefix command. A prefix
// can have no arguments, so the variable stands for the "cc" before the compiler.
const InsideCcache = "TENON_CC_IN_CCACHE"
