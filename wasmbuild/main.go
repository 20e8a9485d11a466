// Wasmbuild builds Tenon's WebAssembly files, reproducibly, and prints their sizes.
// Run it at the root of the repository.
//
//	go run ./wasmbuild [-o DIR] [-weigh=false] [FILE...]    the files that are named, or all three
//	go run ./wasmbuild -types OUT.ts                        the TypeScript types of the results
//	go run ./wasmbuild -go VERB [-- ARGUMENTS]              "go VERB" for wasip1, with the flags and so the cache of the build
//	wasmbuild -exec RUNNER TEST.wasm [ARGUMENTS]            for "go test -exec": rewrites a test, and runs it
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"go/build"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/tenon/tenon/wasmbuild/internal/optimise"
)

type target struct {
	file, goos, mode, pkg string
	// isSplit says that the file is also written as two, firstFile and secondFile.
	isSplit bool
}

const entry = "./wasmbuild/entry"

// profile says which calls are hot, so that Go inlines them: a call costs more in WebAssembly than in
// machine code. As the code moves on it only loses some of its effect, and "make profile" takes it again.
const profile = "wasmbuild/cpu.pprof"

// rarelyRun are the packages that are built without inlining, for size. Elsewhere it halves the time.
var rarelyRun = []string{"github.com/ianlancetaylor/demangle", "encoding/json", "reflect", "fmt", "time", "debug/...", "os", "math/big"}

// A page fetches the first file, and the second when a call needs it.
const firstFile, secondFile = "tenon-first.wasm", "tenon-second.wasm"

// inSecond matches the names of the second file's functions. That of a generic function's instance has its types' packages.
var inSecond = regexp.MustCompile(strings.Join([]string{
	`/tenon/(codegen|linker|native|internal/(wasmbin|elfwrite)|core/(scalar|merge|upgrade|bitcode|allocopt|extract))[./]`,
	`/tenon\.(\(\*)?([lL]ink|Compile|Executable)`,
	`^(debug/|compress/|internal/zstd)`,
	`/demangle\..*([gG]oString|[rR]ust)`,
	`^time\..*([fF]ormat|[pP]arse|[lL]oad|tzset)`,
}, "|"))

// inFirst matches the function that lists the passes. Every pipeline calls it, whichever passes it then runs.
var inFirst = regexp.MustCompile(`/tenon\.builtInPasses$`)

var targets = []target{
	{"tenon.wasm", "wasip1", "c-shared", entry, true},
	{"tenon-cli.wasm", "wasip1", "exe", "./cmd/tenon", false},
	{"tenon-js.wasm", "js", "exe", entry, false},
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("wasmbuild: ")
	folder := flag.String("o", filepath.Join("build", "wasm"), "write the files into this `folder`")
	weigh := flag.Bool("weigh", true, "print compressed sizes, and fail if what a page fetches is too large")
	types := flag.String("types", "", "write only the TypeScript types, to this `file`")
	runner := flag.String("exec", "", "rewrite the module that is the first argument, and run it with this `program`")
	verb := flag.String("go", "", "run the go command with this `verb`, for wasip1 and with the build's flags")
	flag.Parse()
	var err error
	switch {
	case *verb != "":
		err = runGo(*verb, flag.Args())
	case *runner != "":
		err = rewriteAndRun(*runner, flag.Args())
	case *types != "":
		// Under -trimpath, this program does not know where the standard library is.
		if build.Default.GOROOT, err = goEnv("GOROOT"); err == nil {
			err = writeTypes(*types)
		}
	default:
		err = buildAll(*folder, flag.Args(), *weigh)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func runGo(verb string, args []string) error {
	toolchain, err := chooseToolchain()
	if err != nil {
		return err
	}
	return goCommand("wasip1", toolchain, verb, args...).Run()
}

func rewriteAndRun(runner string, args []string) error {
	if len(args) == 0 {
		return errors.New("-exec needs a module")
	}
	if _, err := rewrite(args[0], runtime.Version()); err != nil {
		return err
	}
	cmd := exec.Command(runner, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

// rewrite replaces a file that a toolchain has built, and returns its new content.
func rewrite(path, toolchain string) ([]byte, error) {
	module, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if module, err = optimise.Module(module, toolchain); err != nil {
		return nil, err
	}
	return module, os.WriteFile(path, module, 0o666)
}

func buildAll(folder string, files []string, weigh bool) error {
	chosen := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return len(files) > 0 && !slices.Contains(files, t.file) })
	if len(chosen) < len(files) {
		return errors.New("the files are tenon.wasm, tenon-cli.wasm and tenon-js.wasm")
	}
	version, err := packageVersion()
	if err != nil {
		return err
	}
	toolchain, err := chooseToolchain()
	if err != nil {
		return err
	}
	for _, t := range chosen {
		path := filepath.Join(folder, t.file)
		if err := t.build(path, version, toolchain); err != nil {
			return err
		}
		if !weigh {
			continue
		}
		if err := t.weigh(path); err != nil {
			return err
		}
	}
	return nil
}

func goEnv(name string) (string, error) {
	out, err := exec.Command("go", "env", name).Output()
	if err != nil {
		return "", fmt.Errorf("go env %s: %w", name, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// chooseToolchain returns the installed Go if its output can be rewritten, and otherwise the pinned one,
// which the go command downloads. Without the rewrite, a file is half as large again and runs at half the speed.
func chooseToolchain() (string, error) {
	installed, err := goEnv("GOVERSION")
	if installed, _, _ = strings.Cut(installed, " "); err != nil || optimise.Knows(installed) {
		return installed, err
	}
	log.Printf("building with %s, as the output of %s cannot be rewritten", optimise.Toolchain, installed)
	return optimise.Toolchain, nil
}

func packageVersion() (string, error) {
	data, err := os.ReadFile("package.json")
	if err != nil {
		return "", fmt.Errorf("run this at the root of the repository: %w", err)
	}
	var manifest struct{ Version string }
	err = json.Unmarshal(data, &manifest)
	return manifest.Version, err
}

// goCommand returns a go command that compiles packages as the product's are compiled.
func goCommand(goos, toolchain, verb string, args ...string) *exec.Cmd {
	flags := []string{verb, "-trimpath", "-buildvcs=false", "-pgo=" + profile}
	for _, pkg := range rarelyRun {
		flags = append(flags, "-gcflags="+pkg+"=-l")
	}
	cmd := exec.Command("go", append(flags, args...)...)
	cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH=wasm", "GOWASM=", "CGO_ENABLED=0", "GOTOOLCHAIN="+toolchain)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}

func (t target) build(path, version, toolchain string) error {
	// With one thread, collecting beside the job only keeps write barriers on and garbage alive.
	const collectAtOnce = " -X runtime.godebugDefault=gcstoptheworld=2"
	linking := "-ldflags=-s -w -buildid= -X main.release=v" + version + collectAtOnce
	if err := goCommand(t.goos, toolchain, "build", "-buildmode="+t.mode, linking, "-o", path, t.pkg).Run(); err != nil {
		return fmt.Errorf("building %s: %w", t.file, err)
	}
	module, err := rewrite(path, toolchain)
	if err != nil || !t.isSplit {
		return err
	}
	first, second, err := optimise.Split(module, inSecond.MatchString, inFirst.MatchString)
	if err != nil {
		return err
	}
	folder := filepath.Dir(path)
	return errors.Join(os.WriteFile(filepath.Join(folder, firstFile), first, 0o666), os.WriteFile(filepath.Join(folder, secondFile), second, 0o666))
}
