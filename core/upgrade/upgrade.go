// Package upgrade rewrites a module for a newer release of LLVM.
//
// A module keeps the spellings of the release that wrote it, and LLVM upgrades them as it reads.
// One module cannot mix releases, though: llvm.lifetime.start has one name and two signatures. So
// modules are brought to one release before they are joined.
package upgrade

import "github.com/tenon/tenon/core/ir"

// To rewrites a valid module for a dialect that is at least as new as its own. It uses one core.
func To(m *ir.Module, dialect ir.Dialect) {
	from := m.Dialect.Version
	if m.Dialect.DebugIntrinsics && !dialect.DebugIntrinsics {
		emptyDebugValues(m)
	}
	m.Dialect = dialect
	if from >= dialect.Version {
		return
	}
	s := step{m, from, dialect.Version}
	s.attributes()
	s.intrinsics()
	s.expressions()
	s.debugInfo()
}

// A step is the upgrade of a module from one release to another.
type step struct {
	m        *ir.Module
	from, to int
}

// crosses reports whether a change that a release made lies within the step.
func (s step) crosses(release int) bool { return s.from < release && release <= s.to }
