package main

import (
	"bufio"
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/tenon/tenon/tests/internal/build"
)

// A bench is what suites make their rows from.
type bench struct {
	tenon   string // the native command
	timed   string // the program that measures another
	runs    int
	given   string // the folder of -inputs, or ""
	cache   string // where built inputs stay between runs
	scratch string // removed at the end
}

// output returns a path for a row to write to.
func (b *bench) output(name string) string { return filepath.Join(b.scratch, name) }

// program builds a package of this module, and returns its path.
func (b *bench) program(pkg string, env ...string) (string, error) {
	path := b.output(filepath.Base(pkg))
	return path, build.Command(env, "go", "build", "-o", path, pkg)
}

// input returns the file or folder with a name: from -inputs if it is there, or else from the
// cache, where create makes it at the given path the first time.
func (b *bench) input(name string, create func(path string) error) (string, error) {
	if path := filepath.Join(b.given, name); b.given != "" && exists(path) {
		return filepath.Abs(path)
	}
	path, err := filepath.Abs(filepath.Join(b.cache, name))
	if err != nil || exists(path) {
		return path, err
	}
	log.Print("building ", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	if err := create(path); err != nil {
		_ = os.RemoveAll(path)
		return "", err
	}
	return path, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// A recipe compiles a source of testdata to text. Its flags are split at blanks.
type recipe struct{ name, source, flags string }

const (
	unoptimised = " -O2 -Xclang -disable-llvm-passes"
	googletest  = "-I/usr/src/googletest/googletest -I/usr/src/googletest/googletest/include " +
		"-I/usr/src/googletest/googlemock -I/usr/src/googletest/googlemock/include"
)

// Each list has a small input, a large one, and one several times larger. They need Debian's
// clang-22, libxxhash-dev, googletest and libboost1.81-dev.
var (
	moduleRecipes = []recipe{
		{"xxhash.ll", "xxhash.c", "-DXXH_NO_INLINE_HINTS" + unoptimised},
		{"gtest.ll", "gtest.cpp", googletest + " -O2"},
		{"gmock-g.ll", "gtest.cpp", googletest + " -DWITH_MOCK -O2 -g"},
	}
	coroutineRecipes = []recipe{
		{"tokens.ll", "tokens.cpp", "-std=c++20" + unoptimised},
		{"http.ll", "http.cpp", "-std=c++20" + unoptimised},
		{"websocket-g.ll", "http.cpp", "-std=c++20 -DWITH_WEBSOCKET -g" + unoptimised},
	}
)

func (b *bench) compile(recipes []recipe) (paths []string, err error) {
	for _, r := range recipes {
		path, err := b.input(r.name, func(path string) error {
			args := append(strings.Fields(r.flags), "-w", "-S", "-emit-llvm", "tests/bench/testdata/"+r.source, "-o", path)
			return build.Command(nil, "clang-22", args...)
		})
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// modules returns text modules: with -inputs, those there of 1 MB and more that opt reads.
func (b *bench) modules() ([]string, error) {
	if b.given == "" {
		return b.compile(moduleRecipes)
	}
	return b.givenModules(func(string) bool { return true })
}

// coroutines is modules for those that hold coroutines to lower.
func (b *bench) coroutines() ([]string, error) {
	if b.given == "" {
		return b.compile(coroutineRecipes)
	}
	return b.givenModules(func(path string) bool { return mentions(path, "presplitcoroutine") })
}

func (b *bench) givenModules(keep func(path string) bool) (paths []string, err error) {
	folder, err := filepath.Abs(b.given)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if filepath.Ext(path) != ".ll" || megabytes(path) < 1 || !keep(path) {
			continue
		}
		if build.Command(nil, peerOpt, "-disable-output", "-disable-verify", path) != nil {
			log.Printf("leaving out %s, which %s does not read", entry.Name(), peerOpt)
			continue
		}
		paths = append(paths, path)
	}
	return paths, err
}

// bitcodeOf returns a text module as LLVM writes it in bitcode.
func (b *bench) bitcodeOf(text string) (string, error) {
	return b.input(strings.TrimSuffix(filepath.Base(text), ".ll")+".bc", func(path string) error {
		return build.Command(nil, peerOpt, text, "-o", path)
	})
}

func (b *bench) bitcodeModules() ([]string, error) {
	paths, err := b.modules()
	for i := 0; err == nil && i < len(paths); i++ {
		paths[i], err = b.bitcodeOf(paths[i])
	}
	return paths, err
}

func mentions(path, word string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // nothing was written
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		if bytes.Contains(lines.Bytes(), []byte(word)) {
			return true
		}
	}
	return false
}

func megabytes(path string) float64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return float64(info.Size()) / 1e6
}

// label names an input in a row.
func label(path string) string {
	return fmt.Sprintf("%s (%.1f MB)", filepath.Base(path), megabytes(path))
}
