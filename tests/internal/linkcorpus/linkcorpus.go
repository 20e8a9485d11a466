// Package linkcorpus builds the programs that the linker's tests and benchmarks use: C and C++ for
// x86-64, AArch64, ARM and Thumb, from gcc and clang, in several code and TLS models.
//
// SQLite, Lua, zlib and zstd come from their -dev packages. For ARM, unpack the arm64 and armhf
// packages into S/arm64 and S/armhf and set SYSROOTS=S; without that, those 24 cases are left out.
package linkcorpus

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/tests/internal/build"
	"github.com/tenon/tenon/tests/internal/tsv"
)

// A Case is a program and what it must print.
type Case struct {
	Name      string // PROGRAM[-MODE].TARGET.COMPILER
	Arch      string // x86_64, aarch64 or armhf
	Expected  string // a file
	Inputs    []string
	Libraries []string
}

// compilers are those without which the corpus is not worth building.
var compilers = []string{"bash", "x86_64-linux-gnu-g++", "aarch64-linux-gnu-g++", "arm-linux-gnueabihf-g++", "clang-22"}

// Cases returns the corpus for a test, which is skipped if a compiler is missing.
func Cases(t testing.TB) []Case {
	t.Helper()
	for _, program := range compilers {
		testenv.Need(t, program)
	}
	cases, err := Build()
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

// Build compiles the corpus, which takes half a minute, unless the user's cache folder has it.
var Build = sync.OnceValues(func() ([]Case, error) {
	sources := filepath.Join(build.Root(), "tests", "internal", "linkcorpus", "testdata")
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	key, err := fingerprint(sources)
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(cache, "tenon", "link-"+key)
	if _, err := os.Stat(folder); err != nil {
		if err := compile(sources, folder); err != nil {
			return nil, err
		}
	}
	rows, err := tsv.Read(filepath.Join(folder, "cases.tsv"), "name", "arch", "expected", "inputs", "libraries")
	var cases []Case
	for _, row := range rows {
		c := Case{Name: row["name"], Arch: row["arch"], Expected: filepath.Join(folder, row["expected"]), Libraries: strings.Fields(row["libraries"])}
		for _, input := range strings.Fields(row["inputs"]) {
			c.Inputs = append(c.Inputs, filepath.Join(folder, input))
		}
		cases = append(cases, c)
	}
	return cases, err
})

// fingerprint covers the sources, and which static libraries are installed.
func fingerprint(sources string) (string, error) {
	hash := sha256.New()
	installed, _ := filepath.Glob("/usr/lib/*/lib*.a") // the pattern is well-formed
	llvm, _ := filepath.Glob("/usr/lib/llvm-22/lib/libLLVMCore.a")
	fmt.Fprintln(hash, os.Getenv("SYSROOTS"), llvm)
	for _, path := range installed {
		if name := filepath.Base(path); strings.Contains("libsqlite3.a liblua5.4.a libz.a libzstd.a", name) {
			fmt.Fprintln(hash, path)
		}
	}
	err := fs.WalkDir(os.DirFS(sources), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(sources, path))
		fmt.Fprintf(hash, "%s %q\n", path, data)
		return err
	})
	return fmt.Sprintf("%.8x", hash.Sum(nil)), err
}

// compile builds beside the folder and renames, as several test programs may be doing the same.
func compile(sources, folder string) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o777); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(folder), "building")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	const someLeftOut = 3
	out, err := exec.Command("bash", filepath.Join(sources, "build"), scratch).CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != someLeftOut) {
		return fmt.Errorf("building the linker's corpus: %w\n%s", err, out)
	}
	if err := os.Rename(scratch, folder); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Open reads the case's objects and archives.
func (c Case) Open(t testing.TB) []*elf.Input {
	t.Helper()
	var inputs []*elf.Input
	for _, path := range c.Inputs {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		inputs = append(inputs, &elf.Input{Name: filepath.Base(path), Data: data})
	}
	return inputs
}

// Prints reports whether output is what the case must print.
func (c Case) Prints(output []byte) bool {
	want, err := os.ReadFile(c.Expected)
	return err == nil && bytes.Equal(output, want)
}

// MadeUpBase is where to link with MadeUp, low enough for code that is not position-independent.
const MadeUpBase = 0x10000000

// MadeUp gives every symbol of a shared library an address near the code.
func MadeUp(string) (uint64, bool) { return 0x0ff00000, true }
