package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/tenon/tenon/tests/internal/build"
)

var allocSuite = suite{"allocs", "alloc-opt on Julia's library and heap-to-stack, text to text, against opt-22 -S with no pass", func(b *bench) (rows []row, err error) {
	alone := func(name, input, pass string) row {
		r := b.optRow(name, input, pass, ".ll")
		r.peer = b.optRow(name, input, "", ".ll").peer
		return r
	}
	for _, version := range []string{"1.10", "1.12"} {
		files, err := b.juliaModules(version)
		if err != nil {
			return nil, err
		}
		if len(files) == 0 {
			continue
		}
		for _, pick := range []struct {
			name    string
			percent int
		}{{"median", 50}, {"90th percentile", 90}, {"largest", 100}} {
			file := files[(len(files)-1)*pick.percent/100]
			rows = append(rows, alone(fmt.Sprintf("Julia %s, %s module (%.0f KB)", version, pick.name, 1000*megabytes(file)), file, "alloc-opt"))
		}
	}
	inputs, err := b.modules()
	for _, input := range inputs {
		rows = append(rows, alone("heap-to-stack on "+label(input), input, "heap-to-stack"))
	}
	return rows, err
}}

// juliaImages returns a hundredth, a tenth and all of juliaModules, each joined into one module.
func (b *bench) juliaImages() (paths []string, err error) {
	files, err := b.juliaModules("1.12")
	if len(files) == 0 {
		return nil, err
	}
	for _, step := range []int{100, 10, 1} {
		path, err := b.input(fmt.Sprintf("julia-%d.ll", len(files)/step), func(path string) error {
			args := []string{"-S", "-o", path}
			for group := range slices.Chunk(files[:len(files)/step*step], step) {
				args = append(args, group[step/2])
			}
			return build.Command(nil, "llvm-link-22", args...)
		})
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// juliaModules returns the modules of Julia's library from $TENON_EXTERNAL, smallest first, or none if that is not set.
func (b *bench) juliaModules(version string) ([]string, error) {
	archive := filepath.Join(os.Getenv("TENON_EXTERNAL"), "julia", "ir-"+version+".tar.xz")
	if !exists(archive) {
		log.Printf("leaving out Julia %s, as $TENON_EXTERNAL has no julia/%s", version, filepath.Base(archive))
		return nil, nil
	}
	archive, err := filepath.Abs(archive)
	if err != nil {
		return nil, err
	}
	folder, err := b.input("julia-"+version, func(path string) error {
		if err := os.MkdirAll(path, 0o777); err != nil {
			return err
		}
		return build.Command(nil, "tar", "xf", archive, "-C", path)
	})
	if err != nil {
		return nil, err
	}
	files, err := filepath.Glob(filepath.Join(folder, "first", "*.ll"))
	slices.SortFunc(files, func(a, b string) int { return cmp.Compare(megabytes(a), megabytes(b)) })
	return files, err
}
