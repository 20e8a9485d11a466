package julia

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/seeds"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func guideBlocks(t testing.TB, language string) (blocks []string) {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(build.Root(), "docs", "guide-julia.md"))
	must(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("the guide has no block of %s", language)
	}
	return blocks
}

// An installation is a Julia with a depot of its own, to which the package has been added.
type installation struct {
	env      []string
	examples string
}

// install runs the guide's first command, in a copy of the checkout.
func install(t testing.TB, julia string) installation {
	t.Helper()
	home := t.TempDir()
	bin, repository, registry := filepath.Join(home, "bin"), filepath.Join(home, "repository"), filepath.Join(home, "depot", "registries", "Empty")
	must(t, os.CopyFS(filepath.Join(repository, "julia"), os.DirFS(filepath.Join(build.Root(), "julia"))))
	// With no registry at all, Pkg would download one.
	must(t, os.MkdirAll(registry, 0o755))
	must(t, os.WriteFile(filepath.Join(registry, "Registry.toml"), []byte("name = \"Empty\"\nuuid = \"5b1d2f0e-7c47-4a52-9d0e-3f6a1c2b8e90\"\n[packages]\n"), 0o644))
	must(t, os.Mkdir(bin, 0o755))
	must(t, os.Symlink(julia, filepath.Join(bin, "julia")))
	must(t, os.Symlink(tenonPath(t), filepath.Join(bin, "tenon")))
	examples, err := filepath.EvalSymlinks(filepath.Join(build.Root(), "examples", "julia"))
	must(t, err)
	in := installation{examples: examples, env: append(os.Environ(),
		"HOME="+home, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "TENON=", "JULIA_PROJECT="+filepath.Join(home, "project"),
		"JULIA_DEPOT_PATH="+filepath.Join(home, "depot")+string(os.PathListSeparator), "JULIA_PKG_OFFLINE=true", "JULIA_PKG_SERVER=",
	)}
	in.run(t, `cd "$1" && `+guideBlocks(t, "sh")[0], repository)
	return in
}

// run runs a command in the folder of the examples, and returns what it prints, with that folder left out of paths.
func (in installation) run(t testing.TB, command string, args ...string) string {
	t.Helper()
	shell := exec.CommandContext(t.Context(), testenv.Need(t, "bash"), append([]string{"-c", command, "bash"}, args...)...)
	shell.Dir, shell.Env = in.examples, in.env
	out, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return strings.ReplaceAll(string(out), in.examples+"/", "")
}

func TestPackage(t *testing.T) {
	eachJulia(t, func(t *testing.T, version, julia string) {
		in := install(t, julia)
		t.Run("guide", func(t *testing.T) { checkGuide(t, in, version) })
		t.Run("Pkg.test", func(t *testing.T) {
			// Pkg's own choice of flags would precompile the package again.
			in.run(t, "julia -e 'using Pkg; Pkg.test(\"Tenon\"; julia_args=`--check-bounds=auto --threads=2`)'")
		})
		t.Run("kernels", func(t *testing.T) {
			self, err := os.Executable()
			must(t, err)
			testdata, random := filepath.Join(build.Root(), "tests", "julia", "testdata"), filepath.Join(t.TempDir(), "random.jl")
			must(t, os.WriteFile(random, []byte(randomKernels(seeds.Span(10))), 0o644))
			in.env = append(in.env, tortureVariable+"="+tenonPath(t))
			t.Log(in.run(t, `julia "$@"`, filepath.Join(testdata, "package.jl"), self, filepath.Join(testdata, "kernels.jl"), random))
		})
	})
}

func checkGuide(t *testing.T, in installation, version string) {
	source, err := os.ReadFile(filepath.Join(in.examples, "queue.jl"))
	must(t, err)
	if block := guideBlocks(t, "julia")[0]; !strings.Contains(string(source), block) {
		t.Errorf("queue.jl does not have this:\n%s", block)
	}
	// The guide shows Julia 1.12. Arrays grow in another way in older ones.
	inLibrary := regexp.MustCompile(`(?m)^.* in push! .*\n.*\n|^ *and \d+ more.*\n|^\d+ allocations.*`)
	for _, block := range guideBlocks(t, "console") {
		command, want, _ := strings.Cut(strings.TrimPrefix(block, "$ "), "\n")
		got := in.run(t, command)
		if version != "1.12" {
			got, want = inLibrary.ReplaceAllString(got, ""), inLibrary.ReplaceAllString(want, "")
		}
		if got != want {
			t.Errorf("%s prints\n%s\nand the guide shows\n%s", command, got, want)
		}
	}
}

// BenchmarkReport times reports on a function that reaches many methods.
func BenchmarkReport(b *testing.B) {
	for _, version := range versions {
		b.Run(version, func(b *testing.B) {
			script := filepath.Join(build.Root(), "tests", "julia", "testdata", "report_time.jl")
			b.Log(install(b, testenv.Need(b, "julia-"+version)).run(b, `julia "$@"`, script))
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkOptimize reports how many times faster each example program runs through Tenon.optimize.
func BenchmarkOptimize(b *testing.B) {
	for _, version := range versions {
		b.Run(version, func(b *testing.B) {
			table := install(b, testenv.Need(b, "julia-"+version)).run(b, "julia speed.jl")
			for _, row := range strings.Split(strings.TrimSpace(table), "\n")[1:] {
				cells := strings.Split(row, "\t")
				ratio, err := strconv.ParseFloat(cells[3], 64)
				must(b, err)
				b.ReportMetric(ratio, "x/"+cells[0])
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
