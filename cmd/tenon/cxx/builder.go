package cxx

import (
	"bytes"
	"os"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
)

// marker joins the compiler's name in an object with Tenon's frames. "readelf -p .comment" shows it.
const marker = "coroutine frames by tenon cc"

func markBuiltByTenon(m *ir.Module) {
	m.AddNamedNodes("llvm.ident", m.Node(ir.Tuple, m.String(marker)))
}

// builder says whose frames a build gives the unit. The object that it has built says so best, as
// CMake keeps its launcher out of the compilation database. Otherwise launched, from the build's set-up, decides.
func (u *unit) builder(launched bool) string {
	path := from(u.dir, u.job.value("-o"))
	object, objectErr := os.Stat(path)
	source, sourceErr := os.Stat(u.source())
	if objectErr == nil && sourceErr == nil && object.Mode().IsRegular() && !object.ModTime().Before(source.ModTime()) {
		data, _ := os.ReadFile(path) // one that cannot be read tells nothing
		// Mach-O and COFF objects do not keep the marker.
		if bytes.HasPrefix(data, []byte("\x7fELF")) || tenon.FormatOf(data) == tenon.Bitcode {
			launched = bytes.Contains(data, []byte(marker))
		}
	}
	if launched && u.obstacle() == nil {
		return tenon.BuiltByTenon
	}
	if u.splitsWhenLinked() {
		return tenon.BuiltByUnknown
	}
	return tenon.BuiltByClang
}

// splitsWhenLinked reports whether clang alone leaves the unit's coroutines to the linker, which first inlines from other files.
func (u *unit) splitsWhenLinked() bool {
	const firstToWait = 20
	return u.version >= firstToWait && u.job.isThinLTO() && u.job.level() != "O0"
}
