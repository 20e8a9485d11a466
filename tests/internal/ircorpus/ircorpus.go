// Package ircorpus gives tests whole programs as IR, with what they print: a sample that it
// compiles, or with the flag -corpus every module of a folder that has a cases.tsv.
package ircorpus

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
	"github.com/tenon/tenon/tests/internal/tsv"
)

var folder = flag.String("corpus", "", "a `folder` of modules with a cases.tsv, to use in place of the sample")

// A Case is one module.
type Case struct {
	Name string
	// Runnable says that clang, given the module and Link, makes a program that prints Expected.
	Runnable bool
	Link     []string
	load     func(t *testing.T) (bitcode, expected []byte)
}

// Load returns the module as bitcode, and what its program prints.
func (c Case) Load(t *testing.T) (bitcode, expected []byte) {
	t.Helper()
	return c.load(t)
}

// Whole reports whether Cases returns the modules of a folder, and not the sample.
func Whole() bool { return *folder != "" }

// Cases returns the modules to test.
func Cases(t *testing.T) (cases []Case) {
	t.Helper()
	if !Whole() {
		return sample
	}
	for _, row := range Table(t, filepath.Join(*folder, "cases.tsv")) {
		c := Case{Name: row["name"], Runnable: row["runnable"] == "yes", Link: strings.Fields(row["link"])}
		c.load = func(t *testing.T) (bitcode, expected []byte) {
			if c.Runnable {
				expected = read(t, filepath.Join(*folder, c.Name+".expected"))
			}
			return read(t, filepath.Join(*folder, c.Name+".bc")), expected
		}
		cases = append(cases, c)
	}
	return cases
}

// Table is tsv.Read for a test, which fails if the file cannot be read.
func Table(t testing.TB, path string) []map[string]string {
	t.Helper()
	rows, err := tsv.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var sample = []Case{
	compiled("features-22-O2g", "clang-22", "features.c", "-O2 -g -fexceptions", "-lm"),
	compiled("features-16-O2", "clang-16", "features.c", "-O2", "-lm"),
	compiled("stl-22-O2", "clang-22", "stl.cpp", "-O2", "-lstdc++ -lm"),
}

// compiled returns a case that is compiled and run when it is first loaded.
func compiled(name, compiler, source, flags, link string) Case {
	var lock sync.Mutex
	var bitcode, expected []byte
	c := Case{Name: name, Runnable: true, Link: strings.Fields(link)}
	c.load = func(t *testing.T) ([]byte, []byte) {
		lock.Lock()
		defer lock.Unlock()
		if expected == nil {
			path := filepath.Join(build.Root(), "tests", "internal", "ircorpus", "testdata", source)
			bitcode = testenv.Run(t, nil, compiler, slices.Concat(strings.Fields(flags), []string{"-w", "-c", "-emit-llvm", "-o", "-", path})...)
			program := filepath.Join(t.TempDir(), "program")
			testenv.Run(t, bitcode, "clang-22", append([]string{"-w", "-x", "ir", "-", "-o", program}, c.Link...)...)
			expected = testenv.Run(t, nil, program)
		}
		return bitcode, expected
	}
	return c
}
