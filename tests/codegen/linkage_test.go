package codegen

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
)

// gcc returns the path of a file that the machine's g++ makes.
func (a machine) gcc(t *testing.T, name string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testenv.Run(t, nil, a.triple()+"-g++", append(args, "-w", "-o", path)...)
	return path
}

// Tenon's object has every linkage and visibility, and meets gcc's in a program or as a shared library.
func TestObjectsLinkWithGCCs(t *testing.T) {
	onEachMachine(t, func(t *testing.T, a machine) {
		const folder, want = "testdata/linkage/", "failure\ndestructor\n"
		lld := "-B" + filepath.Dir(must(filepath.EvalSymlinks(testenv.Need(t, "ld.lld-22"))))
		fixed, movable := a.gcc(t, "theirs.o", "-c", "-O1", "-fno-pie", folder+"theirs.cpp"), a.gcc(t, "theirs.o", "-c", "-O2", "-fPIE", folder+"theirs.cpp")
		for _, form := range []struct {
			flags        []string
			theirs, link string
		}{
			{[]string{"-O0", "-fno-pic"}, fixed, "-no-pie"},
			{[]string{"-O2", "-fPIE"}, movable, "-pie"},
			{[]string{"-O1", "-fPIC"}, fixed, "-no-pie"},
		} {
			var ours []string
			for _, name := range []string{"ours.cpp", "tentative.c"} {
				module := a.clang(t, folder+name, append(form.flags, "-g", "-fcommon", "-fsemantic-interposition")...)
				ours = append(ours, write(t, "ours.o", a.compile(t, module, tenon.CompileOptions{})))
			}
			for _, linker := range [][]string{{"-fuse-ld=bfd"}, {"-fuse-ld=lld", lld}} {
				t.Run(form.flags[1]+linker[0], func(t *testing.T) {
					flags := append(linker, "-Wl,--fatal-warnings,--gc-sections,-z,text")
					a.expect(t, want, a.gcc(t, "program", slices.Concat(flags, ours, []string{form.theirs, form.link})...))
					if form.flags[1] == "-fPIC" {
						library := a.gcc(t, "ours.so", slices.Concat(flags, ours, []string{"-shared"})...)
						a.expect(t, want, a.gcc(t, "program", append(flags, fixed, library, "-no-pie")...))
						a.expect(t, want, a.gcc(t, "program", append(flags, movable, library, "-pie")...))
					}
				})
			}
		}
	})
}
