package julia

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon/internal/seeds"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
)

var (
	run  = flag.String("julia.run", "", "before which of Julia's four runs of its own pass to take the IR; by default the first for 1.12 and the third for 1.10")
	keep = flag.String("julia.keep", "", "a folder in which to keep the random kernels and their IR")
)

var versions = []string{"1.10", "1.12"}

var scratch string

var buildTenon = sync.OnceValues(func() (string, error) { return build.Native(scratch) })

// tortureFlag makes the test binary a filter that runs its other arguments, and then forces a collection at each allocation.
const tortureFlag = "-torture"

// tortureVariable does the same, for the program that it names.
const tortureVariable = "TENON_TORTURE"

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == tortureFlag {
		torture(os.Args[2], os.Args[3:])
		return
	}
	// The Julia package runs the program that TENON names, with no way to add a flag.
	if program := os.Getenv(tortureVariable); program != "" && len(os.Args) > 1 && os.Args[1] == "opt" {
		torture(program, os.Args[1:])
		return
	}
	var err error
	if scratch, err = os.MkdirTemp("", "tenon-julia"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

var allocationCall = regexp.MustCompile(`(?m)^  .*\bcall [^@\n]*@(julia\.gc_alloc_obj|ijl_box_\w+)\(`)

// The kernels collect only where they say so, but an allocation that the pass adds is a safepoint too.
func torture(program string, args []string) {
	filter := exec.Command(program, args...)
	filter.Stdin, filter.Stderr = os.Stdin, os.Stderr
	out, err := filter.Output()
	if err == nil {
		out = allocationCall.ReplaceAll(out, []byte("  call void @ijl_gc_collect(i32 2)\n$0"))
		_, err = io.WriteString(os.Stdout, string(out)+"\ndeclare void @ijl_gc_collect(i32)\n")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func tenonPath(t testing.TB) string {
	t.Helper()
	path, err := buildTenon()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func eachJulia(t *testing.T, test func(t *testing.T, version, julia string)) {
	for _, version := range versions {
		t.Run(version, func(t *testing.T) { test(t, version, testenv.Need(t, "julia-"+version)) })
	}
}

// A result is a row of check.jl's table, by column.
type result map[string]int

// check runs kernels through the pass and then in Julia. It fails the test unless they behave as before, and allocate no more.
func check(t *testing.T, julia, file string, tortured bool, options ...string) map[string]result {
	t.Helper()
	args := append([]string{"--startup-file=no", "testdata/check.jl", "--kernels", file}, append(options, "--")...)
	if tortured {
		self, err := os.Executable()
		if err != nil {
			t.Fatal(err)
		}
		args = append(args, self, tortureFlag)
	}
	out, err := exec.CommandContext(t.Context(), julia, append(args, tenonPath(t), "opt", "-passes=alloc-opt", "-S")...).CombinedOutput()
	if err != nil {
		t.Fatalf("check.jl: %v\n%s", err, regexp.MustCompile(`(?m)^.*\tok\n`).ReplaceAll(out, nil))
	}
	results := map[string]result{}
	var header []string
	for line := range strings.Lines(string(out)) {
		switch cells := strings.Fields(line); {
		case strings.HasPrefix(line, "kernel\t"):
			header = cells
		case strings.HasSuffix(line, "\tok\n"):
			r := result{}
			for n, cell := range cells {
				r[header[n]], _ = strconv.Atoi(cell)
			}
			if results[cells[0]] = r; r["bytes_filter"] > r["bytes_in"] {
				t.Errorf("%s allocates %d bytes after the pass, and %d before", cells[0], r["bytes_filter"], r["bytes_in"])
			}
			if r["bytes_filter_O2"] > r["bytes_plain"] {
				t.Errorf("%s allocates %d bytes at -O2, and %d in plain Julia", cells[0], r["bytes_filter_O2"], r["bytes_plain"])
			}
		}
	}
	if len(results) == 0 {
		t.Fatalf("check.jl ran no kernel:\n%s", out)
	}
	return results
}

func TestKernels(t *testing.T) {
	// Julia misses two more, jl_roots_child and mixed_address, which hand C the address of an object that holds a reference.
	improved := strings.Fields(`write_barrier gc_preserve undefined_field nested_written_later phi select identity
		loop_two_live try_catch error_path rare_escape box_int`)
	eachJulia(t, func(t *testing.T, _, julia string) {
		results := check(t, julia, "testdata/kernels.jl", false)
		for _, name := range improved {
			if r := results[name]; r["bytes_filter_O2"] >= r["bytes_plain"] {
				t.Errorf("%s allocates %d bytes, no fewer than the %d of plain Julia", name, r["bytes_filter_O2"], r["bytes_plain"])
			}
		}
	})
}

func TestRewrites(t *testing.T) {
	eachJulia(t, func(t *testing.T, _, julia string) {
		for name, r := range check(t, julia, "testdata/rewrites.jl", true) {
			if strings.HasSuffix(name, "_0") && r["bytes_filter"] != 0 {
				t.Errorf("%s allocates %d bytes", name, r["bytes_filter"])
			}
		}
	})
}

func TestRandomKernels(t *testing.T) {
	eachJulia(t, func(t *testing.T, version, julia string) {
		folder := t.TempDir()
		if *keep != "" {
			folder = filepath.Join(*keep, version)
			if err := os.MkdirAll(folder, 0o755); err != nil {
				t.Fatal(err)
			}
		}
		file := filepath.Join(folder, "random.jl")
		if err := os.WriteFile(file, []byte(randomKernels(seeds.Span(20))), 0o644); err != nil {
			t.Fatal(err)
		}
		stage := cmp.Or(*run, map[string]string{"1.10": "3", "1.12": "1"}[version])
		results, fewer := check(t, julia, file, true, "--keep", folder, "--run", stage), 0
		for _, r := range results {
			if r["bytes_filter"] < r["bytes_allocopt"] {
				fewer++
			}
		}
		t.Logf("%d of %d kernels allocate less than after Julia's pass", fewer, len(results))
		if fewer < len(results)/4 {
			t.Error("the generator hardly exercises the pass")
		}
	})
}
