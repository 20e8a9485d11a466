package coro

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenon/tenon/internal/testenv"
)

func TestExplainASourceFile(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "opt-22")
	dir := t.TempDir()
	writeFile(t, dir, "serve.cpp", sizedProgram)
	mentions(t, quietly(t, dir, "tenon explain frames --function serve --max-size 5000 serve.cpp -- -O2 -MD -o serve.o"),
		"serve(): 40", "(clang's own: ", "request", "char[4000]", "serve.cpp:16", "widest at suspend 1 (serve.cpp:18)",
		"address passed to `use` at serve.cpp:17, used at serve.cpp:19 after suspend 1 (line 18)")
	if files := slices.Collect(maps.Keys(filesIn(t, dir))); len(files) != 1 {
		t.Errorf("explaining wrote files: %v", files)
	}

	writeFile(t, dir, "bad.cpp", taskHeader+"Task f() { co_await missing; }\n")
	quietly(t, dir, "clang++-22 -std=c++20 -O2 -S -emit-llvm serve.cpp -o split.ll")
	for _, test := range []struct {
		line, env string
		status    int
		says      string
	}{
		{"--max-size 4000 serve.cpp", "", 1, "serve.cpp:14: error: the frame of serve() is 40"},
		{"--max-size 4k serve.cpp", "", 2, "expected a number of bytes"},
		{"--function serv serve.cpp", "", 1, "no coroutine is called serv; those with the largest frames are serve"},
		{"bad.cpp", "", 1, "bad.cpp:12:21: error: use of undeclared identifier 'missing'"},
		{"serve.cpp -- -std=c++17", "", 1, "serve.cpp:1:"},
		{"absent.cpp", "", 1, "absent.cpp: no such file"},
		{"serve.cpp -- --no-such-flag", "", 1, "--no-such-flag"},
		{"serve.cpp -- -O2 --coverage", "", 0, "tenon cc would pass this compile through"},
		{"serve.cpp", "CXX=true", 1, "true is not clang"},
		{"split.ll", "", 1, "-Xclang -disable-llvm-passes"},
		{"split.ll -- -O2", "", 2, "compiler flags need a C++ file"},
		{"-p .", "", 1, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"},
	} {
		if got := inFolder(t, dir, "tenon explain frames "+test.line, strings.Fields(test.env)...); got.Status != test.status || !strings.Contains(got.Stderr, test.says) {
			t.Errorf("%s: status %d and %q; want %d and %q", test.line, got.Status, got.Stderr, test.status, test.says)
		}
	}
	mentions(t, inFolder(t, dir, "tenon explain frames serve.cpp", "CXX=", "PATH="+dir).Stderr, "no clang++ on PATH; install LLVM")
}

func TestExplainAProject(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "g++")
	dir := t.TempDir()
	writeFile(t, dir, "my include/shared.h", taskHeader+"inline Task shared() { co_return; }\n")
	writeFile(t, dir, "src/serve.cpp", sizedProgram)
	for _, name := range []string{"one", "two"} {
		writeFile(t, dir, "src/"+name+".cpp", "#include \"shared.h\"\nTask "+name+"() { char b[SIZE]; shared(); __builtin_printf(b); co_await std::suspend_always{}; __builtin_printf(b); }\n")
	}
	writeFile(t, dir, "src/plain.c", "int plain;\n")
	writeFile(t, dir, "src/broken.cpp", "#include \"generated.h\"\n")
	build := filepath.Join(dir, "build")
	entries := []map[string]any{
		{"directory": build, "file": "../src/one.cpp", "command": `clang++-22 -std=c++20 -DSIZE=100 -I"../my include" -Xclang -include-pch -Xclang unbuilt.pch -MD -o one.o -c ../src/one.cpp`},
		{"directory": build, "file": "../src/two.cpp", "arguments": []string{
			"g++", "-std=c++20", "-fconcepts-diagnostics-depth=2", "-DSIZE=200", "-I../my include", "-c", "../src/two.cpp",
		}},
		{"directory": build, "file": "../src/serve.cpp", "command": "/opt/tenon cc clang++-22 -std=c++20 -O2 -c ../src/serve.cpp"},
		{"directory": build, "file": "../src/plain.c", "command": "cc -c ../src/plain.c"},
	}
	explain := func(args string) (result, []string) {
		database, err := json.Marshal(entries)
		check(t, err)
		writeFile(t, build, "compile_commands.json", "\ufeff"+string(database)+"\r\n")
		got := inFolder(t, dir, "tenon explain frames --json -p build "+args)
		var names []string
		for _, frame := range framesIn(t, got.Stdout) {
			names = append(names, frame.Name)
		}
		return got, names
	}

	got, names := explain("")
	if diff := cmp.Diff([]string{"serve()", "two()", "one()", "shared()"}, names); diff != "" || got.Status != 0 {
		t.Errorf("status %d; frames (-want +got):\n%s", got.Status, diff)
	}
	mentions(t, got.Stderr, "[1/3]", "[3/3]", "g++ is not clang")
	if len(filesIn(t, build)) != 1 {
		t.Error("explaining wrote into the build")
	}
	if _, names := explain("src/one.cpp --function one"); !slices.Equal(names, []string{"one()"}) {
		t.Errorf("got %v", names)
	}

	// A file that does not compile fails the run, and hides nothing else.
	entries = append(entries[2:], map[string]any{"directory": dir, "file": "src/broken.cpp", "command": "clang++-22 -std=c++20 -c src/broken.cpp"})
	if got, names = explain("--max-size 100"); got.Status != 1 || len(names) != 1 {
		t.Errorf("status %d and frames %v", got.Status, names)
	}
	mentions(t, got.Stderr, "'generated.h' file not found", "more than --max-size 100")

	for database, says := range map[string]string{
		"[\n{\"file\": }]": "compile_commands.json:2:10: error: invalid character",
		`{}`:               "expected a list of objects",
		`[{"file": "a"}]`:  `entry 1 needs "file", and "arguments" or "command"`,
	} {
		writeFile(t, build, "compile_commands.json", database)
		mentions(t, inFolder(t, dir, "tenon explain frames -p build").Stderr, says)
	}
}
