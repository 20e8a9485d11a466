package coro

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
)

// sizedProgram prints the size of its one frame, where two small buffers fit in a dead large one.
var sizedProgram = strings.Replace(taskHeader, "void return_void",
	`static void *operator new(__SIZE_TYPE__ n) { __builtin_printf("%zu\n", n); return ::operator new(n); }
    void return_void`, 1) + `[[gnu::noinline]] void use(char *p) { asm volatile("" : : "r"(p) : "memory"); }
[[gnu::noinline]] Task serve() {
  {
    char request[4000];
    use(request);
    co_await std::suspend_always{};
    use(request);
  }
  char head[1000], body[2000];
  use(head), use(body);
  co_await std::suspend_always{};
  use(head), use(body);
}
int main() { serve().h.destroy(); }
`

// inFolder runs a command line, split at blanks, in a folder. "tenon" is a fresh build.
func inFolder(t *testing.T, dir, line string, env ...string) result {
	t.Helper()
	testenv.Need(t, "clang++-22")
	args := strings.Fields(line)
	for i, arg := range args {
		if arg == "tenon" {
			args[i] = tenonPath(t)
		} else if strings.HasPrefix(arg, "clang++-") {
			testenv.Need(t, arg)
		}
	}
	return command{args: args, dir: dir, env: append([]string{"CXX=clang++-22", "TENON_CACHE=off"}, env...)}.run(t)
}

// quietly is inFolder for a command that must succeed with nothing on standard error.
func quietly(t *testing.T, dir, line string, env ...string) string {
	t.Helper()
	got := inFolder(t, dir, line, env...)
	if got.Status != 0 || got.Stderr != "" {
		t.Fatalf("%s: status %d\n%s", line, got.Status, got.Stderr)
	}
	return got.Stdout
}

func framesIn(t *testing.T, output string) []tenon.Frame {
	t.Helper()
	var report tenon.FrameReport
	check(t, json.Unmarshal([]byte(output), &report))
	return report.Frames
}

func TestCCBuildsPrograms(t *testing.T) {
	t.Parallel()
	const lld = "-fuse-ld=lld"
	for _, flags := range []string{
		"22 -O0 -g", "22 -O2 -g", "22 -O3", "22 -Os", "22 -O1 " + asan, "22 -O2 " + lld + " -flto", "22 -O2 " + lld + " -flto=thin",
		"19 -O2 -g", "16 -O2", "23 -O0 " + systemHeaders, "23 -O2 -g " + systemHeaders,
	} {
		for _, p := range programs(".cpp") {
			if flags == "16 -O2" && p.name() == "cross_thread" {
				continue // clang 16 itself gets it wrong
			}
			sampled(t, 25, flags+"/"+p.name(), func(t *testing.T) {
				program := filepath.Join(t.TempDir(), "program")
				quietly(t, "", fmt.Sprintf("tenon cc clang++-%s -std=c++20 -w -pthread %s -o %s", flags, p.path(), program))
				expect(t, p.expected(t), program)
			})
		}
	}
}

// Tenon's optimiser may leave a frame on the heap and inline the call that frees it. clang must not elide it then.
func TestClang23ElidesNoFrameThatIsFreed(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "clang++-23")
	p, built := program("throughput.cpp"), filepath.Join(t.TempDir(), "program")
	quietly(t, "", "tenon cc clang++-23 -std=c++20 -w -O2 -g "+p.path()+" -o "+built)
	expect(t, p.expected(t), built)
}

func TestCCBuildsWhatExplainSays(t *testing.T) {
	t.Parallel()
	for _, compiler := range []string{"clang++-22 -O2", "clang++-22 -O0", "clang++-19 -Os", "clang++-16 -O2"} {
		t.Run(compiler, func(t *testing.T) {
			dir := t.TempDir()
			writeFile(t, dir, "serve.cpp", sizedProgram)
			clang, level, _ := strings.Cut(compiler, " ")
			testenv.Need(t, clang)
			testenv.Need(t, strings.Replace(clang, "clang++", "opt", 1))
			frames := framesIn(t, quietly(t, dir, "tenon explain frames --json serve.cpp -- "+level, "CXX=tenon cc "+clang))
			if len(frames) != 1 || frames[0].Size >= frames[0].CompilerSize || frames[0].Unoptimized != (level == "-O0") {
				t.Fatalf("got %+v", frames)
			}
			for launcher, size := range map[string]uint64{"tenon cc ": frames[0].Size, "": frames[0].CompilerSize} {
				quietly(t, dir, launcher+compiler+" -std=c++20 serve.cpp")
				expect(t, fmt.Sprintln(size), filepath.Join(dir, "a.out"))
			}
		})
	}
}

// callsNew reports whether a function of a module calls operator new.
func callsNew(t *testing.T, module []byte, function string) bool {
	t.Helper()
	f := load(t, module).LookupFunction(function)
	for i := range f.AllInsts() {
		if callee := f.CalledFunction(i); callee != nil && callee.Name() == "_Znwm" {
			return true
		}
	}
	return false
}

func TestCCElidesAFrameInsideAnother(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "nested.cpp", taskHeader+`
extern "C" void use(int) noexcept;
struct Owner { Task t; ~Owner() { t.h.destroy(); } };
static Task steps(int n) { use(n); co_await std::suspend_always{}; use(n + 1); }
extern "C" Task outer(int n) { Owner o{steps(n)}; o.t.h.resume(); co_await std::suspend_always{}; o.t.h.resume(); }
`)
	for _, launcher := range []string{"", "tenon cc "} {
		if callsNew(t, []byte(quietly(t, dir, launcher+"clang++-22 -std=c++20 -O2 -w -S -emit-llvm -o - nested.cpp")), "outer.resume") {
			t.Errorf("%sclang++ allocates the inner frame", launcher)
		}
	}
}

func TestElisionSurvives(t *testing.T) {
	t.Parallel()
	source := writeFile(t, t.TempDir(), "elide.cpp", taskHeader+`
extern "C" void use(int) noexcept;
static Task steps(int n) { use(n); co_await std::suspend_always{}; use(n + 1); }
extern "C" void local(int n) { Task t = steps(n); t.h.resume(), t.h.resume(), t.h.destroy(); }
extern "C" void *escaping(int n) { return steps(n).h.address(); }

struct [[clang::coro_await_elidable]] Awaitable {
  struct promise_type : Task::promise_type {
    Awaitable get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
  };
  std::coroutine_handle<> h;
  ~Awaitable() { h.destroy(); }
  bool await_ready() { return false; }
  auto await_suspend(std::coroutine_handle<>) { return h; }
  void await_resume() {}
};
static Awaitable inner(int n) { use(n); co_return; }
extern "C" Awaitable outer(int n) { co_await inner(n); }
`)
	for name, module := range map[string][]byte{
		"coro-split": testenv.Run(t, lower(t, 22, compile(t, 22, "opt", source), "coro-split<elide>"), "clang++-22", "-O2", "-S", "-emit-llvm", "-xir", "-", "-o-"),
		"tenon cc":   []byte(quietly(t, "", "tenon cc clang++-22 -std=c++20 -O2 -S -emit-llvm -w -o - "+source)),
	} {
		for function, wantAllocation := range map[string]bool{"local": false, "escaping": true, "outer.resume": false} {
			if allocates := callsNew(t, module, function); allocates != wantAllocation {
				t.Errorf("after %s, %s calls operator new: %t", name, function, allocates)
			}
		}
	}
}

// filesIn returns the content of each file in a folder.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = string(readFile(t, filepath.Join(dir, entry.Name())))
	}
	return files
}

// TestCCActsAsTheCompiler runs each command with and without the launcher, in the same folder.
func TestCCActsAsTheCompiler(t *testing.T) {
	t.Parallel()
	sources := map[string]string{
		"task.h":      taskHeader,
		"good.cpp":    sizedProgram,
		"header.cpp":  "#include \"task.h\"\n#include \"body.h\"\n",
		"body.h":      "Task inHeader() { int unused; co_return; }\n",
		"bad.cpp":     taskHeader + "Task f() { co_await missing; }\n",
		"late.cpp":    sizedProgram + "[[gnu::warning(\"do not\")]] void no();\nvoid g() { no(); }\n",
		"badasm.cpp":  sizedProgram + "void g() { asm(\"no such thing\"); }\n",
		"plain.cpp":   "int twice(int n) { return 2 * n; }\n",
		"mention.cpp": taskHeader + "template <class T> Task never(T t) { co_await t; }\nint sum(int *p, int n) { int s = 0; while (n--) s += p[n]; return s; }\n",
		"plain.c":     "int co_await;\n",
		"flags.rsp":   "-c good.cpp -o 'with $ blank.o' -MD",
		"stale.o":     "stale",
	}
	for _, test := range []struct {
		args    string
		differs string // the file that holds Tenon's frames
		note    string
	}{
		{args: "-c good.cpp -MD -MP -MF deps.d -MT custom -o out.o", differs: "out.o"},
		{args: "-c header.cpp -Wall -MMD -H --serialize-diagnostics out.dia", differs: "header.o"},
		{args: "-c good.cpp -Lunused", differs: "good.o"},
		{args: "@flags.rsp", differs: "with $ blank.o"},
		{args: "-S good.cpp -MJ entry.json", differs: "good.s"},
		{args: "good.cpp plain.cpp -o program", differs: "program"},
		{args: "-c late.cpp", differs: "late.o"},
		{args: "-c bad.cpp -o stale.o -MD"},
		{args: "-c bad.cpp plain.cpp"},
		{args: "-c badasm.cpp"},
		{args: "-c header.cpp -Wall -Werror"},
		{args: "good.cpp -lno-such-library"},
		{args: "-c missing.cpp"},
		{args: "-c good.cpp --no-such-flag"},
		{args: "-c plain.cpp -g"},
		{args: "-c mention.cpp -g -MD"},
		{args: "-c -std=c11 -x c plain.c"},
		{args: "-E good.cpp -o out.ii"},
		{args: "-fsyntax-only -Wall header.cpp"},
		{args: "-S -emit-llvm -Xclang -disable-llvm-passes good.cpp"},
		{args: "--version"},
		{args: "-c good.cpp -flto=thin", differs: "good.o"},
		{args: "-c good.cpp -fprebuilt-module-path=.", note: "modules"},
		{args: "-c good.cpp -fprofile-arcs", note: "gcov"},
		{args: "-c plain.cpp -flto"},
	} {
		t.Run(test.args, func(t *testing.T) {
			t.Parallel()
			dir, temporary := filepath.Join(t.TempDir(), "build"), t.TempDir()
			do := func(launcher string) (result, map[string]string) {
				check(t, os.RemoveAll(dir))
				for name, content := range sources {
					writeFile(t, dir, name, content)
				}
				return inFolder(t, dir, launcher+"clang++-22 -std=c++20 -O2 "+test.args, "TMPDIR="+temporary), filesIn(t, dir)
			}
			want, wantFiles := do("")
			got, gotFiles := do("tenon cc ")
			if test.note != "" {
				want.Stderr += "tenon cc: note: passing through, so coroutines keep the compiler's own frames: the command uses " + test.note + "\n"
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-compiler +launcher):\n%s", diff)
			}
			for name := range gotFiles {
				if same := gotFiles[name] == wantFiles[name]; same == (name == test.differs) {
					t.Errorf("%s is the same as the compiler's own: %t", name, same)
				}
			}
			if len(gotFiles) != len(wantFiles) || len(filesIn(t, temporary)) > 0 {
				t.Errorf("%d files, and %d temporary ones; want %d and none", len(gotFiles), len(filesIn(t, temporary)), len(wantFiles))
			}
		})
	}
}

func TestWithoutOpt(t *testing.T) {
	t.Parallel()
	// A copy of clang has no opt beside it.
	dir := t.TempDir()
	clang := writeFile(t, dir, "clang++", string(readFile(t, testenv.Need(t, "clang++-22"))))
	check(t, os.Chmod(clang, 0o755))
	writeFile(t, dir, "serve.cpp", strings.Replace(sizedProgram, "#include <coroutine>", string(readFile(t, "testdata/freestanding/coroutine")), 1))
	got := inFolder(t, dir, "tenon cc --verbose ./clang++ -std=c++20 -w -O2 -c serve.cpp", "PATH="+dir)
	mentions(t, got.Stderr, "coroutines split: 1, after Tenon's optimiser")
	frames := framesIn(t, quietly(t, dir, "tenon explain frames --json serve.cpp -- -O2", "PATH="+dir, "CXX="))
	if len(frames) != 1 || frames[0].Size >= frames[0].CompilerSize || frames[0].Unoptimized {
		t.Fatalf("got %+v", frames)
	}
	quietly(t, dir, "clang++-22 serve.o")
	expect(t, fmt.Sprintln(frames[0].Size), filepath.Join(dir, "a.out"))
}

func TestCCWithOtherPrograms(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "g++")
	dir := t.TempDir()
	writeFile(t, dir, "serve.cpp", sizedProgram)
	got := inFolder(t, dir, "tenon cc g++ -std=c++20 -c serve.cpp")
	if _, built := filesIn(t, dir)["serve.o"]; got.Status != 0 || !built {
		t.Errorf("g++ built nothing: %+v", got)
	}
	mentions(t, got.Stderr, "the compiler is not clang")

	script := command{args: []string{tenonPath(t), "cc", "sh", "-c", "cat; exit 7"}, stdin: []byte("input")}
	if got := script.run(t); got != (result{Stdout: "input", Status: 7}) {
		t.Errorf("got %+v", got)
	}
	for line, status := range map[string]int{"tenon cc no-such-compiler serve.cpp": 1, "tenon cc": 2} {
		if got := inFolder(t, dir, line); got.Status != status || !slices.ContainsFunc([]string{"no-such-compiler", "expected a compiler"},
			func(cause string) bool { return strings.Contains(got.Stderr, cause) }) {
			t.Errorf("%s: %+v", line, got)
		}
	}
}

// Each object has its own layout of one inline coroutine, and the linker keeps one of the ramps.
func TestCCObjectsLinkWithOtherCompilers(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "g++")
	dir := t.TempDir()
	writeFile(t, dir, "shared.h", taskHeader+`
inline Task count(int n) {
  { char a[40]; __builtin_sprintf(a, "%d", n); co_await std::suspend_always{}; __builtin_printf("%s ", a); }
  { char b[20]; __builtin_sprintf(b, "%d", -n); co_await std::suspend_always{}; __builtin_printf("%s ", b); }
}
`)
	writeFile(t, dir, "ours.cpp", "#include \"shared.h\"\nTask inlined() { return count(1); }\nTask (*shared)(int) = count;\n")
	writeFile(t, dir, "main.cpp", `#include "shared.h"
Task inlined();
extern Task (*shared)(int);
int main() {
  Task tasks[] = {inlined(), shared(2), count(3)};
  for (Task t : tasks) {
    while (!t.h.done()) t.h.resume();
    t.h.destroy();
  }
}
`)
	quietly(t, dir, "tenon cc clang++-22 -std=c++20 -O2 -g -c ours.cpp")
	for _, other := range []string{"clang++-22 -O0", "g++ -O2"} {
		quietly(t, dir, other+" -std=c++20 -c main.cpp")
		for _, order := range []string{"ours.o main.o", "main.o ours.o"} {
			quietly(t, dir, "clang++-22 "+order)
			expect(t, "1 -1 2 -2 3 -3 ", filepath.Join(dir, "a.out"))
		}
	}
}

// Awaiting a small task costs no call, as with clang alone: no fence hides where the transfer goes.
func TestCCInlinesATransferToAKnownTask(t *testing.T) {
	t.Parallel()
	for _, launcher := range []string{"", "tenon cc "} {
		m := load(t, []byte(quietly(t, "", launcher+"clang++-22 -std=c++20 -O2 -S -emit-llvm -o - "+program("throughput.cpp").path())))
		if m.LookupFunction("_ZL4pairj.resume") == nil || m.LookupFunction("_ZL4leafj.resume") != nil {
			t.Errorf("%sclang++ does not inline leaf into pair", launcher)
		}
	}
}
