package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/tenon/tenon/tests/internal/build"
)

const (
	matrixName  = "matrix"
	matrixTitle = "every feature through every interface, against LLVM 22's tools as processes"
	// matrixPatience keeps the matrix's hundreds of cells to minutes: a slow one is timed fewer times.
	matrixPatience = 800 * time.Millisecond
)

// A column is one interface.
type column struct {
	name string
	// library says that its program takes METHOD OPTIONS_JSON INPUT..., and times itself.
	library bool
	lacks   []string // methods
	// build returns the words that start its program.
	build func(*bench) ([]string, error)
}

var columns = []column{
	{"CLI", false, nil, func(b *bench) ([]string, error) { return []string{b.tenon}, nil }},
	{"Go API", true, nil, func(b *bench) ([]string, error) {
		path, err := b.program("./tests/bench/goapi", "CGO_ENABLED=0")
		return []string{path}, err
	}},
	{"npm", true, []string{"run"}, nodeScript("bench/npm.js", "npm")},
	{"wasmtime", false, []string{"run"}, wasiHost("-wasmtime")},
	{"wazero", false, []string{"run"}, wasiHost()},
	{"Page", true, []string{"run", "verify", "compile", "merge", "linkExecutable"}, nodeScript("browser/matrix.js", "site-build", "tests/browser/node_modules")},
}

func nodeScript(script string, makeTargets ...string) func(*bench) ([]string, error) {
	return func(*bench) ([]string, error) {
		return []string{"node", filepath.Join(build.Root(), "tests", script)}, build.Command(nil, "make", makeTargets...)
	}
}

func wasiHost(flags ...string) func(*bench) ([]string, error) {
	return func(b *bench) ([]string, error) {
		host, err := b.program("./tests/wasirun")
		module, err2 := build.WASI(b.scratch)
		args := slices.Concat([]string{"-cache", b.output("code")}, flags, []string{module})
		// A first run fills the cache of machine code.
		return append([]string{host}, args...), cmp.Or(err, err2, build.Command(nil, host, append(args, "--version")...))
	}
}

func (c column) side(program []string, j job) side {
	if c.library {
		options, _ := json.Marshal(j.options) // strings and booleans
		j.args = []string{j.method, string(options)}
	}
	return side{slices.Concat(program, j.args, j.inputs), c.library}
}

// A cell is the wall time of a feature on one input through one interface, in milliseconds.
type cell struct {
	feature, input, column string
	tenon, peer            float64
}

func (c cell) ratio() float64 { return c.peer / c.tenon }

// runMatrix prints the times as it goes, and then the ratios. It goes on after a cell that fails.
func (b *bench) runMatrix(rowFilter, columnFilter *regexp.Regexp) (err error) {
	programs := map[string][]string{}
	for _, c := range columns {
		if !columnFilter.MatchString(c.name) {
			continue
		}
		if programs[c.name], err = c.build(b); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	fmt.Printf("\n### %s: %s\n\n%s", matrixName, matrixTitle, timesHeader())
	var cells []cell
	for _, f := range features {
		inputs, failure := f.inputs(b)
		if failure != nil {
			return errors.Join(err, failure)
		}
		for _, input := range inputs {
			if name := f.name + ", " + label(input); rowFilter.MatchString(name) {
				row, failure := b.measureCells(f, input, programs)
				if failure != nil {
					err = errors.Join(err, fmt.Errorf("%s: %w", name, failure))
				}
				fmt.Print(timesRow(row))
				cells = append(cells, row...)
			}
		}
	}
	fmt.Print(ratioTable(cells), worstCells(cells))
	return err
}

// measureCells times the peer once for all the interfaces.
func (b *bench) measureCells(f feature, input string, programs map[string][]string) (cells []cell, err error) {
	j, err := f.job(b, input)
	if err != nil {
		return nil, err
	}
	sides, names := []side{{args: j.peer}}, []string{}
	for _, c := range columns {
		if program := programs[c.name]; program != nil && !slices.Contains(c.lacks, j.method) {
			sides, names = append(sides, c.side(program, j)), append(names, c.name)
		}
	}
	costs, err := b.measure(sides, matrixPatience)
	for i, name := range names {
		if peer, tenon := costs[0].wall, costs[1+i].wall; peer > 0 && tenon > 0 {
			cells = append(cells, cell{f.name, label(input), name, tenon, peer})
		}
	}
	return cells, err
}
