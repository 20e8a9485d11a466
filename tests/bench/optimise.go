package main

import (
	"path/filepath"
	"strings"

	"github.com/tenon/tenon/tests/internal/build"
	"github.com/tenon/tenon/tests/internal/optgen"
	"github.com/tenon/tenon/tests/internal/tsv"
)

// A rawProgram is a whole program as clang -O2 writes it before any pass.
type rawProgram struct {
	name, raw string
	link      []string
	args      []string
}

// programs reads the folder of -inputs, which has NAME.FORM.bc and cases.tsv, and returns the programs that have a form.
func (b *bench) programs(form string) (programs []rawProgram) {
	rows, _ := tsv.Read(filepath.Join(b.given, "cases.tsv"))
	for _, row := range rows {
		if p := (rawProgram{name: row["name"], raw: filepath.Join(b.given, row["name"]+".raw.bc"), link: strings.Fields(row["libraries"])}); exists(p.form(form)) {
			for _, file := range strings.Fields(row["arguments"]) {
				p.args = append(p.args, filepath.Join(b.given, file))
			}
			programs = append(programs, p)
		}
	}
	return programs
}

var optimiseSuite = suite{"O1-opt", "default<O1> on the raw programs in -inputs, against opt-22 -O1", func(b *bench) (rows []row, err error) {
	for _, p := range b.programs("raw") {
		rows = append(rows, b.optRow(p.name, p.raw, "default<O1>", ".bc"))
	}
	return rows, nil
}}

var optimisedObjectSuite = suite{"O1-object", "tenon compile -O1 -c on the same, against opt-22 -O1 and then llc-22 -O1", func(b *bench) (rows []row, err error) {
	const peer = `opt-22 -O1 "$0" -o "$1.bc" && llc-22 -O1 -relocation-model=pic -filetype=obj "$1.bc" -o "$1"`
	for _, p := range b.programs("raw") {
		rows = append(rows, row{p.name, []string{b.tenon, "compile", "-O1", "-c", "-o", b.output("tenon.o"), p.raw}, []string{"sh", "-c", peer, p.raw, b.output("peer.o")}})
	}
	return rows, nil
}}

var optimisedRunSuite = suite{"O1-run", "run what tenon compile -O1 makes of the same, against clang-22 -O2's build", func(b *bench) (rows []row, err error) {
	for _, p := range b.programs("raw") {
		ours := b.output(p.name)
		if err := build.Command(nil, b.tenon, append([]string{"compile", "-O1", "-o", ours, p.raw}, p.link...)...); err != nil {
			return nil, err
		}
		theirs, err := b.input(p.name+".clang-O2", func(path string) error {
			optimised := strings.TrimSuffix(p.raw, ".raw.bc") + ".O2.bc"
			return build.Command(nil, "clang-22", append([]string{"-w", "-O2", "-Xclang", "-disable-llvm-passes", "-o", path, optimised}, p.link...)...)
		})
		if err != nil {
			return nil, err
		}
		rows = append(rows, row{p.name, append([]string{ours}, p.args...), append([]string{theirs}, p.args...)})
	}
	return rows, nil
}}

var optimiseScalingSuite = suite{"O1-scaling", "default<O1> on 5,000 of a shape; the peer is Tenon itself on 50,000, so 10x is linear", func(b *bench) (rows []row, err error) {
	return b.scalingRows(optgen.Shapes, 5000, "opt", "-passes=default<O1>", "-disable-output")
}}
