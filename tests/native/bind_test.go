//go:build linux && amd64

package native

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
)

// userModule returns a folder with a module named "example" that requires this checkout.
func userModule(t *testing.T) string {
	root, dir := build.Root(), t.TempDir()
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(root, name))
		must(t, err)
		if first, rest, _ := bytes.Cut(data, []byte("\n")); name == "go.mod" {
			module := strings.Fields(string(first))[1]
			data = fmt.Appendf(nil, "module example\n%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", rest, module, root)
		}
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

func goIn(t *testing.T, dir string, env []string, args ...string) {
	t.Helper()
	cmd := here.command(t, "go", args...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), []string{"CGO_ENABLED=0"}, env)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v go %v: %v\n%s", env, args, err, out)
	}
}

func bindFile(name string) string {
	return filepath.Join(build.Root(), "tests/native/testdata/bind", name)
}

func TestBindEveryShape(t *testing.T) {
	t.Parallel()
	dir := userModule(t)
	compile := func(compiler string, flags ...string) string {
		out := filepath.Join(t.TempDir(), "shapes.o")
		testenv.Run(t, nil, compiler, append(flags, "-O2", "-fPIC", "-c", bindFile("shapes.c"), "-o", out)...)
		return out
	}
	var everyMachine, stripped []string
	for _, m := range machines {
		everyMachine, stripped = append(everyMachine, compile(m.triple+"-gcc", "-g3")), append(stripped, compile(m.triple+"-gcc"))
	}
	archive := filepath.Join(t.TempDir(), "libshapes.a")
	testenv.Run(t, nil, "ar", "rc", archive, compile("gcc", "-g3", "-gdwarf-2", "-gstrict-dwarf", "-gz"))
	for name, inputs := range map[string][]string{
		"gcc":         everyMachine,
		"header":      append(stripped, bindFile("shapes.h")),
		"archive":     {archive},
		"clang":       {compile("clang-22", "-g", "-fdebug-macro")},
		"ir":          {compile("clang-22", "-g", "-fdebug-macro", "-emit-llvm")},
		"clangheader": {bindFile("shapes.h"), stripped[0]},
	} {
		output := filepath.Join(dir, name, "shapes.go")
		cmd := tenon(t, append([]string{"bind", "--package=shapes", "--embed", "--short=*_short_*", "--errno=shapes_fail", "-o", output}, inputs...)...)
		if name == "clangheader" {
			cmd.Env = append(os.Environ(), "CC=clang-22")
		}
		finish(t, cmd).want(t, 0, "", "shapes_extended is left out: Go has no type for long double")
		for _, file := range []string{"shapes_test.go", "values_test.go"} {
			data, err := os.ReadFile(bindFile(file))
			must(t, err)
			must(t, os.WriteFile(filepath.Join(dir, name, file), data, 0o600))
		}
	}
	goIn(t, dir, nil, "vet", "./...")
	goIn(t, dir, nil, "test", "-vet=off", "./...")
	for _, m := range machines[1:] {
		emulator := testenv.Need(t, m.emulator) + " -L /usr/" + m.triple
		goIn(t, dir, m.env, slices.Concat([]string{"test", "-vet=off", "-exec", emulator}, m.flags, []string{"./gcc", "./header"})...)
	}
	goIn(t, dir, []string{"GOOS=windows", "GOARCH=386"}, "build", "./gcc")
}

func TestBindRealLibraries(t *testing.T) {
	t.Parallel()
	dir := userModule(t)
	must(t, os.CopyFS(filepath.Join(dir, "libraries"), os.DirFS(bindFile("libraries"))))
	for _, library := range []struct{ name, debian, arguments string }{
		{"sqlite", "libsqlite3-dev", "sqlite3.h -l:libsqlite3.a --embed"},
		{"zstd", "libzstd-dev", "zstd.h -l zstd"},
		{"lua", "liblua5.4-dev", "lua5.4/lua.h lua5.4/lauxlib.h lua5.4/lualib.h -l:liblua5.4.a --embed"},
		{"libc", "libc6-dev", "math.h fcntl.h -l m -l c --only frexp,O_WRONLY"},
		{"yaml", "libyaml-dev", "yaml.h -l:libyaml.a --embed"},
	} {
		arguments := strings.Fields(library.arguments)
		testenv.NeedFile(t, "/usr/include/"+arguments[0], library.debian)
		finish(t, tenon(t, append([]string{"bind", "-o", filepath.Join(dir, library.name, "c.go")}, arguments...)...)).want(t, 0, "")
	}
	goIn(t, dir, nil, "vet", "./...")
	goIn(t, dir, nil, "test", "-vet=off", "./libraries")
}

func TestBindSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	const source = "int add(int a, int b) { return a + b; }"
	described, output := here.compile(t, "a.c", source, "-g"), filepath.Join(t.TempDir(), "a.go")
	bind := func(args ...string) outcome {
		return finish(t, tenon(t, append([]string{"bind", "--package=a", "-o", output}, args...)...))
	}
	bind(here.compile(t, "a.c", source)).want(t, 1, "", "compile it with -g, or name its header")
	bind(here.compile(t, "a.c", source, "-g1")).want(t, 1, "", "compile it with -g")
	bind(here.compile(t, "a.c", "void __f(void) {}", "-g")).want(t, 1, "", "two underscores, as __f does")
	bind(described, "--short", "sub").want(t, 1, "", `"sub" matches nothing`)
	bind(described, "no-such.h").want(t, 1, "", "no-such.h")
	bind(bindFile("shapes.h")).want(t, 1, "", "-l")
	bind(write(t, "notes.txt", []byte("text"))).want(t, 1, "", "notes.txt: this is neither")
	if _, err := os.Stat(output); err == nil {
		t.Error("a failure left a file")
	}
	must(t, os.WriteFile(output, []byte("package a\n"), 0o600))
	bind(described).want(t, 1, "", "would be lost")
}
