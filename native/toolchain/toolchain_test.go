package toolchain_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/native/toolchain"
)

// install makes a folder of programs that print a banner each.
func install(t *testing.T, banners map[string]string) string {
	t.Helper()
	dir, shell := t.TempDir(), testenv.Need(t, "/bin/sh")
	for name, banner := range banners {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!"+shell+"\necho '"+banner+"'\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestFindTakesTheNewest(t *testing.T) {
	dir := install(t, map[string]string{
		"llc": "LLVM version 14.0.6", "llc-9": "", "llc-19": "", "llc-wrapper": "",
		"opt": "LLVM version 21.1.0", "opt-19": "", "clang": "another program",
	})
	t.Setenv("PATH", dir)
	for name, want := range map[string]toolchain.Tool{
		"llc": {Path: filepath.Join(dir, "llc-19"), Version: 19},
		"opt": {Path: filepath.Join(dir, "opt"), Version: 21},
	} {
		if got, err := toolchain.Find(t.Context(), name); got != want {
			t.Errorf("Find(%s) = %v, %v; want %v", name, got, err, want)
		}
	}
	if got, err := toolchain.Find(t.Context(), "clang"); err == nil {
		t.Errorf("found %v, which is not clang", got)
	}
}

func TestSiblingHasTheSameRelease(t *testing.T) {
	home := install(t, map[string]string{"clang": "", "opt": "LLVM version 19.1.7", "llc": "LLVM version 14.0.6"})
	t.Setenv("PATH", install(t, map[string]string{"opt": "LLVM version 22.1.0", "llc-22": "LLVM version 22.1.0"}))
	clang := toolchain.Tool{Path: filepath.Join(home, "clang"), Version: 19}
	if opt, err := clang.Sibling(t.Context(), "opt"); err != nil || opt.Version != 19 {
		t.Errorf("opt = %v, %v; want the one beside clang", opt, err)
	}
	if llc, err := clang.Sibling(t.Context(), "llc"); err == nil || !strings.Contains(err.Error(), "apt install llvm-19") {
		t.Errorf("llc = %v, %v; want advice to install llvm-19", llc, err)
	}
}

func TestObject(t *testing.T) {
	for _, program := range []string{"llc-22", "clang-22"} {
		t.Run(program, func(t *testing.T) {
			source := []byte("define i32 @answer() {\n  ret i32 42\n}\n")
			bitcode := testenv.Run(t, source, "llvm-as-22")
			dir := t.TempDir()
			if err := os.Symlink(testenv.Need(t, program), filepath.Join(dir, program)); err != nil {
				t.Fatal(err)
			}
			t.Setenv("PATH", dir)
			for _, module := range [][]byte{source, bitcode} {
				object, err := toolchain.Object(t.Context(), module, toolchain.ObjectOptions{Triple: "aarch64-linux-gnu", OptLevel: 2})
				if err != nil {
					t.Fatal(err)
				}
				file, err := elf.NewFile(bytes.NewReader(object))
				if err != nil {
					t.Fatal(err)
				}
				symbols, _ := file.Symbols()
				if file.Machine != elf.EM_AARCH64 || !slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == "answer" }) {
					t.Errorf("got an object for %v with %v", file.Machine, symbols)
				}
			}
			_, err := toolchain.Object(t.Context(), []byte("nonsense"), toolchain.ObjectOptions{})
			if failure, ok := errors.AsType[*toolchain.RunError](err); !ok || !strings.Contains(failure.Stderr, "expected top-level entity") {
				t.Errorf("bad IR gave %v", err)
			}
		})
	}
}

func TestObjectSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := toolchain.Object(t.Context(), nil, toolchain.ObjectOptions{})
	if _, ok := errors.AsType[*toolchain.MissingError](err); !ok || !strings.Contains(err.Error(), "no llc or clang on PATH; install LLVM") {
		t.Errorf("got %v", err)
	}
}
