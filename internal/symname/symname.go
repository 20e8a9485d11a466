// Package symname spells symbol names the way their source language does.
package symname

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// The demangler can recurse for each byte, which a WebAssembly stack bears only so far, and
// substitutions let a short name expand exponentially. So both ends are limited.
const (
	longestMangled      = 1 << 10
	longestDemangledLog = 14
)

// Demangle returns the C++ or Rust spelling of name, or name itself if it is not mangled.
func Demangle(name string) (spelled string) {
	if len(name) > longestMangled || !strings.HasPrefix(name, "_Z") && !strings.HasPrefix(name, "_R") {
		return name
	}
	defer func() {
		if recover() != nil {
			spelled = name
		}
	}()
	return demangle.Filter(name, demangle.MaxLength(longestDemangledLog))
}
