package main

import (
	"debug/elf"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/tenon/tenon/tests/internal/build"
	"github.com/tenon/tenon/tests/internal/optgen"
)

func llc(level, input, output string) []string {
	return []string{"llc-22", level, "-relocation-model=pic", "-filetype=obj", input, "-o", output}
}

// unoptimisedModules returns modules as a front end writes them.
func (b *bench) unoptimisedModules() ([]string, error) {
	return b.compile([]recipe{coroutineRecipes[0], moduleRecipes[0], coroutineRecipes[1]})
}

var compileSuite = suite{"compile", "bitcode of 100 KB and more in -inputs, in forms O0 and O2, to an object, against llc-22 -O0", func(b *bench) (rows []row, err error) {
	paths, err := filepath.Glob(filepath.Join(b.given, "*.O[02].bc"))
	for _, path := range paths {
		if megabytes(path) >= 0.1 {
			rows = append(rows, row{label(path), []string{b.tenon, "compile", "-c", path, "-o", b.output("ours.o")}, llc("-O0", path, b.output("peer.o"))})
		}
	}
	return rows, err
}}

var compiledRunSuite = suite{"compile-run", "run form O2 of the programs in -inputs, against llc-22 -O2's code; the log has the sizes", func(b *bench) (rows []row, err error) {
	for _, p := range b.programs("O2") {
		sides, sizes, err := b.buildBoth(p, "llc-O2")
		if err != nil {
			return nil, err
		}
		log.Printf("%s has %.0f bytes of code, %.2f times the peer's", p.name, sizes[0], sizes[0]/sizes[1])
		rows = append(rows, row{p.name, sides[0], sides[1]})
	}
	return rows, nil
}}

// buildBoth returns the commands that run Tenon's and llc's code for form O2 of a program, and the bytes of that code.
// llc's object is kept under a label.
func (b *bench) buildBoth(p rawProgram, label string) (sides [2][]string, sizes [2]float64, err error) {
	ours := b.output(p.name + ".o")
	if err := build.Command(nil, b.tenon, "compile", "-c", p.form("O2"), "-o", ours); err != nil {
		return sides, sizes, err
	}
	theirs, err := b.input(p.name+"."+label+".o", func(path string) error { return build.Command(nil, "llc-22", llc("-O2", p.form("O2"), path)[1:]...) })
	if err != nil {
		return sides, sizes, err
	}
	for n, object := range []string{ours, theirs} {
		program := b.output(fmt.Sprint(p.name, n))
		if err := build.Command(nil, b.tenon, append([]string{"compile", "-o", program, object}, p.link...)...); err != nil {
			return sides, sizes, err
		}
		if sizes[n], err = codeBytes(object); err != nil {
			return sides, sizes, err
		}
		sides[n] = append([]string{program}, p.args...)
	}
	return sides, sizes, nil
}

func codeBytes(object string) (size float64, err error) {
	file, err := elf.Open(object)
	if err != nil {
		return 0, err
	}
	for _, s := range file.Sections {
		if s.Flags&elf.SHF_EXECINSTR != 0 {
			size += float64(s.Size)
		}
	}
	return size, file.Close()
}

var runIRSuite = suite{"run-ir", "tenon run on small text modules, against lli-22", func(b *bench) (rows []row, err error) {
	paths, err := filepath.Glob(filepath.Join(build.Root(), "tests/coro/testdata/programs/*.ll"))
	for _, path := range paths {
		// lli does not lower coroutines.
		lowered := b.output(filepath.Base(path))
		if err := build.Command(nil, b.tenon, "opt", "-passes=coro", path, "-o", lowered); err != nil {
			return nil, err
		}
		if build.Command(nil, "lli-22", lowered) == nil {
			rows = append(rows, row{strings.TrimSuffix(filepath.Base(path), ".ll"), []string{b.tenon, "run", lowered}, []string{"lli-22", lowered}})
		}
	}
	return rows, err
}}

var compileScalingSuite = suite{"compile-scaling", "one function of 10,000 of a shape; the peer is Tenon itself on 100,000, so 10x is linear", func(b *bench) ([]row, error) {
	return b.scalingRows(optgen.CodeShapes, 10000, "compile", "-c", "-passes=mem2reg", "-o", b.output("ours.o"))
}}

// scalingRows has a row for each shape, whose peer is the same command at ten times the size.
func (b *bench) scalingRows(shapes []optgen.Shape, size int, args ...string) (rows []row, err error) {
	for _, shape := range shapes {
		var sides [2][]string
		for n, size := range []int{size, 10 * size} {
			input := b.output(fmt.Sprintf("%s-%d.ll", shape.Name, size))
			if err := os.WriteFile(input, []byte(shape.Module(size)), 0o666); err != nil {
				return nil, err
			}
			sides[n] = append(append([]string{b.tenon}, args...), input)
		}
		rows = append(rows, row{shape.Name, sides[0], sides[1]})
	}
	return rows, nil
}
