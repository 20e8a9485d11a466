package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/tenon/tenon/tests/internal/build"
	"github.com/tenon/tenon/tests/internal/linkcorpus"
)

// An archiveProgram is a main function of testdata/archives.c, with Debian's archives and the shared libraries that they need.
type archiveProgram struct{ macro, archives, needs string }

// archivePrograms are those that the linker was not tuned on. They need nettle-dev, libjpeg-dev, libx11-dev, libgnutls28-dev and libgsl-dev.
var archivePrograms = []archiveProgram{
	{"NETTLE", "libnettle.a", ""},
	{"JPEG", "libjpeg.a", ""},
	{"X11", "libX11.a", "libxcb.so.1"},
	{"GNUTLS", "libgnutls.a libhogweed.a libnettle.a libgmp.a", "libp11-kit.so.0 libidn2.so.0 libunistring.so.2 libtasn1.so.6"},
	{"GSL", "libgsl.a libgslcblas.a", "libm.so.6"},
}

// archiveCases builds those programs, and checks that Tenon's links of each print what GNU ld's does.
func (b *bench) archiveCases() (cases []linkcorpus.Case, err error) {
	for _, p := range archivePrograms {
		c := linkcorpus.Case{Name: strings.ToLower(p.macro), Arch: "x86_64", Libraries: strings.Fields(p.needs)}
		main, err := b.input("archive-"+c.Name+".o", func(path string) error {
			return build.Command(nil, "clang-22", "-O2", "-fPIC", "-c", "-D"+p.macro, "tests/bench/testdata/archives.c", "-o", path)
		})
		if err != nil {
			return nil, err
		}
		c.Inputs = []string{main}
		for archive := range strings.FieldsSeq(p.archives) {
			c.Inputs = append(c.Inputs, libraryFolder+archive)
		}
		theirs, ours := b.output("peer-program"), b.output("tenon-program")
		if err := cmp.Or(build.Command(nil, "gcc", append([]string{"-o", theirs}, operandsOf(c)...)...),
			build.Command(nil, b.tenon, append([]string{"compile", "-o", ours}, operandsOf(c)...)...)); err != nil {
			return nil, err
		}
		want, err := exec.Command(theirs).Output()
		for _, command := range [][]string{{ours}, slices.Concat([]string{b.tenon, "run"}, operandsOf(c))} {
			if got, failure := exec.Command(command[0], command[1:]...).Output(); cmp.Or(err, failure) != nil || !bytes.Equal(got, want) {
				return nil, fmt.Errorf("%s prints %q, and GNU ld's program %q (%w)", command, got, want, cmp.Or(err, failure))
			}
		}
		cases = append(cases, c)
	}
	return cases, nil
}

var archivesRunSuite = suite{"archives-run", "link and run programs that were not profiled, against llvm-jitlink-22 on those that it can run", func(b *bench) (rows []row, err error) {
	cases, err := b.archiveCases()
	for _, c := range cases {
		if peer := jitlink(c); exec.Command(peer[0], peer[1:]...).Run() == nil {
			rows = append(rows, row{c.Name, append([]string{b.tenon, "run"}, operandsOf(c)...), peer})
		}
	}
	return rows, err
}}
