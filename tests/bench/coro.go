package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tenon/tenon/tests/internal/build"
	"github.com/tenon/tenon/tests/internal/corogen"
)

func coroProgram(name string) string {
	return filepath.Join(build.Root(), "tests", "coro", "testdata", "programs", name+".cpp")
}

// formRows lowers test programs in some forms.
func (b *bench) formRows(programs []string, forms []corogen.Form) (rows []row, err error) {
	for _, program := range programs {
		for _, form := range forms {
			input, err := b.input(program+"."+string(form)+".ll", func(path string) error {
				module, err := form.Compile(context.Background(), 22, coroProgram(program))
				if err != nil {
					return err
				}
				return os.WriteFile(path, module, 0o666)
			})
			if err != nil {
				return nil, err
			}
			rows = append(rows, b.optRow(label(input), input, form.Passes(), ".ll"))
		}
	}
	return rows, nil
}

var coroFormsSuite = suite{"coro-forms", "lower an Asio program in each form, text to text, against opt-22 -S", func(b *bench) ([]row, error) {
	return b.formRows([]string{"asio_channels"}, corogen.Forms)
}}

var coroSmallSuite = suite{"coro-small", "lower small programs, text to text, against opt-22 -S", func(b *bench) ([]row, error) {
	return b.formRows([]string{"generators", "server_handler", "when_all"}, []corogen.Form{"raw", "opt", "optg"})
}}

// peerFinishes is a size of each shape that the peer splits within a minute.
var peerFinishes = map[string]int{
	"line": 10000, "switch": 10000, "scoped": 4000, "chain": 1000,
	"nested": 2000, "unmarked": 2000, "values": 2000, "pointer": 2000, "select": 2000, "phi": 2000,
}

func (b *bench) splitShape(program []string, shape string, n int) ([]string, error) {
	input, err := b.input(fmt.Sprint(shape, n, ".ll"), func(path string) error {
		module, _ := corogen.Shape(shape, n)
		return os.WriteFile(path, []byte(module), 0o666)
	})
	return append(program, "-passes="+peerCoro, "-disable-output", input), err
}

// shapeRows has a row for each shape, where each side is a program and a number of suspends.
func (b *bench) shapeRows(peer []string, sizes func(shape string) (ours, theirs int)) (rows []row, err error) {
	for _, shape := range corogen.Shapes {
		ours, theirs := sizes(shape)
		r := row{name: fmt.Sprint(shape, " ", ours)}
		if r.tenon, err = b.splitShape([]string{b.tenon, "opt"}, shape, ours); err != nil {
			return nil, err
		}
		if r.peer, err = b.splitShape(peer, shape, theirs); err != nil {
			return nil, err
		}
		rows = append(rows, r)
	}
	return rows, nil
}

var coroShapesSuite = suite{"coro-shapes", "split one coroutine with thousands of suspends, against opt-22", func(b *bench) ([]row, error) {
	return b.shapeRows([]string{peerOpt}, func(shape string) (int, int) { return peerFinishes[shape], peerFinishes[shape] })
}}

var coroScalingSuite = suite{"coro-scaling", "split 1,000 suspends; the peer is Tenon itself on 10,000, so 10x is linear", func(b *bench) ([]row, error) {
	return b.shapeRows([]string{b.tenon, "opt"}, func(string) (int, int) { return 1000, 10000 })
}}

// ccRow compiles and links a test program with and without the launcher.
func (b *bench) ccRow(program string) row {
	compile := func(output string) []string {
		return []string{"clang++-22", "-std=c++20", "-O2", "-pthread", coroProgram(program), "-o", b.output(output)}
	}
	return row{name: program, tenon: append([]string{b.tenon, "cc"}, compile("with-cc")...), peer: compile("plain")}
}

var ccBuildSuite = suite{"cc-build", "build with tenon cc clang++-22 -O2, against clang++-22 -O2", func(b *bench) ([]row, error) {
	return []row{b.ccRow("throughput"), b.ccRow("server_handler"), b.ccRow("asio_channels")}, nil
}}

var ccRunSuite = suite{"cc-run", "run what tenon cc clang++-22 -O2 builds, against what clang++-22 -O2 does", func(b *bench) (rows []row, err error) {
	builds := b.ccRow("throughput")
	for _, args := range [][]string{builds.tenon, builds.peer} {
		if err := build.Command(nil, args[0], args[1:]...); err != nil {
			return nil, err
		}
	}
	for _, kernel := range [][]string{{"elide", "30000000"}, {"yield", "200000000"}, {"tasks", "10000000"}} {
		rows = append(rows, row{
			name:  kernel[0],
			tenon: append([]string{b.output("with-cc")}, kernel...),
			peer:  append([]string{b.output("plain")}, kernel...),
		})
	}
	return rows, nil
}}
