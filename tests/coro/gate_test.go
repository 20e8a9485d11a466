package coro

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
)

// writeDatabase writes a compile_commands.json in which each command compiles the file that it ends with.
func writeDatabase(t *testing.T, dir string, commands ...string) {
	t.Helper()
	var entries []map[string]string
	for _, command := range commands {
		entries = append(entries, map[string]string{"directory": dir, "command": command, "file": command[strings.LastIndex(command, " ")+1:]})
	}
	data, err := json.Marshal(entries)
	check(t, err)
	writeFile(t, dir, "compile_commands.json", string(data))
}

func TestTheGateJudgesWhatTheBuildHas(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "g++")
	dir, cache := t.TempDir(), "TENON_CACHE="+t.TempDir()
	ours, theirs := sizes(t, dir, "-O2")
	const compile = "clang++-22 --std=c++20 -O2 -o serve.o -c serve.cpp"
	gate := func(why, flags string, says ...string) {
		t.Helper()
		got := inFolder(t, dir, "tenon explain frames -p . --max-size "+strings.TrimSpace(ours)+flags, cache)
		if mentions(t, got.Stderr, says...); got.Status != min(len(says), 1) || !strings.Contains(got.Stdout, "serve()") {
			t.Errorf("%s: %+v", why, got)
		}
	}
	tooLarge := "is " + strings.TrimSpace(theirs) + " bytes as clang builds it"
	writeDatabase(t, dir, compile)
	gate("no launcher", "", tooLarge)
	gate("the user's word", " --judge=tenon")
	quietly(t, dir, "tenon cc "+compile)
	gate("an object from tenon cc", "")
	gate("the user's word for clang", " --judge=clang", tooLarge)
	writeFile(t, dir, "CMakeCache.txt", "CMAKE_CXX_COMPILER_LAUNCHER:UNINITIALIZED=/opt/tenon;cc;ccache\r\n")
	quietly(t, dir, compile)
	gate("an object from before the launcher was set", "", tooLarge)
	check(t, os.Remove(filepath.Join(dir, "serve.o")))
	gate("CMake's launcher", "")
	writeDatabase(t, dir, "tenon cc "+strings.Replace(compile, "-O2", "-O2 --coverage", 1))
	gate("a compile that passes through", "", "bytes as clang builds it")
	thin := strings.Replace(compile, "-O2", "-O2 -flto=thin", 1)
	quietly(t, dir, thin)
	writeDatabase(t, dir, thin)
	gate("ThinLTO, under which clang splits coroutines in the linker", "", "only when the program is linked", "cannot tell the sizes")
	quietly(t, dir, "tenon cc "+thin)
	gate("ThinLTO, and an object from tenon cc", "")
	writeDatabase(t, dir, "g++ -std=c++17 -fcoroutines -O2 -c serve.cpp")
	gate("g++", "", "cannot tell the sizes", "--judge tenon")
	gate("g++, and the user's word", " --judge=tenon")
}

func TestEveryEntryIsExaminedOrReported(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "serve.cpp", sizedProgram)
	for command, says := range map[string]string{
		"clang++-22 -std=c++20 -fsyntax-only serve.cpp": "makes no code",
		"clang++-22 -std=c++17 -c missing.cpp":          "missing.cpp",
		"clang++-22 -std=c++20 -c -o serve.cpp":         "serve.cpp: error: ",
		"clang++-99 -std=c++20 -c serve.cpp":            "not found",
		"cl.exe /std:c++20 /c serve.cpp":                "serve.cpp: error: ",
		"false -c serve.cpp":                            "cannot tell the sizes",
		"cc -c plain.c":                                 "no entry compiles C++",
	} {
		writeDatabase(t, dir, command)
		got := inFolder(t, dir, "tenon explain frames -p . --max-size 100000")
		if mentions(t, got.Stderr, says); got.Status != 1 || strings.Contains(got.Stdout, "no coroutines") {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestBaselines(t *testing.T) {
	t.Parallel()
	dir, cache := t.TempDir(), "TENON_CACHE="+t.TempDir()
	lambda := func(buffer, size string) string {
		return "  keep([]() -> Task { char " + buffer + "[" + size + "]; use(&" + buffer + "); co_await std::suspend_always{}; use(&" + buffer + "); });\n"
	}
	edit := func(size, more string) {
		writeFile(t, dir, "size.h", "#define SIZE "+size+"\n")
		writeFile(t, dir, "lambdas.cpp", taskHeader+`#include "size.h"
void use(void *);
template <class F> Task hold(F f) { co_await std::suspend_always{}; use(&f); }
template <class F> void keep(F f) { use(f().h.address()), use(hold(f).h.address()); }
void all() {
`+more+lambda("first", "SIZE")+lambda("second", "800")+"}\n")
	}
	writeFile(t, dir, "serve.cpp", sizedProgram)
	writeDatabase(t, dir, "tenon cc clang++-22 -std=c++20 -O2 -c lambdas.cpp", "tenon cc clang++-22 -std=c++20 -O2 -c serve.cpp")
	explain := func(flags string, status, unchanged int) result {
		t.Helper()
		got := inFolder(t, dir, "tenon explain frames -p . "+flags, cache)
		if got.Status != status || strings.Count(got.Stderr, "(unchanged)") != unchanged {
			t.Fatalf("%s: %+v", flags, got)
		}
		return got
	}
	edit("96", "")
	fresh := explain("--json --write-baseline frames.txt", 0, 0)
	if again := explain("--json", 0, 2); again.Stdout != fresh.Stdout {
		t.Errorf("from the cache:\n%s\nwant\n%s", again.Stdout, fresh.Stdout)
	}
	mentions(t, explain("--baseline frames.txt serve.cpp", 0, 1).Stdout, "every frame has the size")

	edit("96", "\n\n  use(new auto([] {}));\n")
	explain("--write-baseline moved.txt", 0, 1)
	if files := filesIn(t, dir); files["moved.txt"] != files["frames.txt"] {
		t.Errorf("an unrelated lambda turns\n%s\ninto\n%s", files["frames.txt"], files["moved.txt"])
	}
	edit("160", lambda("added", "2000"))
	got := explain("--baseline frames.txt --write-baseline frames.txt", 1, 1)
	mentions(t, got.Stdout, "(+64)\n  +64  first  char[160]  96 -> 160\n", ": new, 20")
	mentions(t, got.Stderr, "grew from", "frames.txt is not written")
	if strings.Contains(got.Stdout, "second") || strings.Count(got.Stderr, "grew from") != 1 {
		t.Errorf("%+v", got)
	}
}
