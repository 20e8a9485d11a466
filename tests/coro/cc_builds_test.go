package coro

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
)

// sizes returns what sizedProgram prints with Tenon's frame and with clang's.
func sizes(t *testing.T, dir, level string) (ours, theirs string) {
	t.Helper()
	writeFile(t, dir, "serve.cpp", sizedProgram)
	run := func(launcher string) string {
		quietly(t, dir, launcher+"clang++-22 -std=c++20 serve.cpp "+level)
		return quietly(t, dir, filepath.Join(dir, "a.out"))
	}
	if ours, theirs = run("tenon cc "), run(""); ours == theirs {
		t.Fatal("the frames are alike")
	}
	return ours, theirs
}

func TestCCWithLinkTimeOptimisation(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ld.lld-22")
	dir := t.TempDir()
	ours, _ := sizes(t, dir, "-O2")
	// Only the linker can see that Base has another subclass.
	const base = "struct Base { virtual int f(); };\nBase *derived();\n"
	writeFile(t, dir, "base.cpp", taskHeader+base+`int Base::f() { return 1; }
[[gnu::noinline]] Task call(Base *b) { __builtin_printf("%d ", b->f()); co_return; }
int main() { Base b; for (Base *p : {&b, derived()}) { Task t = call(p); t.h.resume(), t.h.destroy(); } }
`)
	writeFile(t, dir, "derived.cpp", base+"struct D : Base { int f() override { return 2; } };\nBase *derived() { static D d; return &d; }\n")
	for _, lto := range []string{"-flto", "-flto=thin"} {
		compile := "tenon cc clang++-22 -std=c++20 -O2 -fuse-ld=lld " + lto
		quietly(t, dir, compile+" serve.cpp")
		expect(t, ours, filepath.Join(dir, "a.out"))
		quietly(t, dir, compile+" -include initializer_list -fwhole-program-vtables -fvisibility=hidden base.cpp derived.cpp")
		expect(t, "1 2 ", filepath.Join(dir, "a.out"))
	}
}

// The linker would inline the ramp into a caller in another file, and elide a frame that outlives that.
func TestThinLTOElidesNoFrameAcrossFiles(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ld.lld-22")
	dir, whole := t.TempDir(), string(readFile(t, rule("frame_outlives_caller.cpp")))
	header, rest, _ := strings.Cut(whole, "std::coroutine_handle<> kept;")
	coroutine, callers, _ := strings.Cut(rest, "\n}\n")
	writeFile(t, dir, "coroutine.cpp", header+strings.Replace(coroutine, "static ", "", 1)+"}")
	writeFile(t, dir, "callers.cpp", header+"std::coroutine_handle<> kept;\nTask twice(int);\n"+callers)
	quietly(t, dir, "tenon cc clang++-22 -std=c++20 -O2 -fuse-ld=lld -flto=thin coroutine.cpp callers.cpp")
	expect(t, "first 41\nsecond 41\n", filepath.Join(dir, "a.out"))
}

func TestCCKeepsCoverageExact(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "loop.cpp", taskHeader+`
inline int odd(int n) { return n % 2 ? 1 : 0; }
inline int never() { return 3; }
inline Task count(int n) { for (int i = 0; i < n; i++) if (odd(i)) co_await std::suspend_always{}; }
int main() { for (int n : {5, 8}) { Task t = count(n); while (!t.h.done()) t.h.resume(); t.h.destroy(); } }
`)
	report := func(launcher string) string {
		quietly(t, dir, launcher+"clang++-22 -std=c++20 -O2 -include initializer_list -fprofile-instr-generate=run.profraw -fcoverage-mapping loop.cpp")
		quietly(t, dir, filepath.Join(dir, "a.out"))
		quietly(t, dir, testenv.Need(t, "llvm-profdata-22")+" merge run.profraw -o run.profdata")
		return quietly(t, dir, "llvm-cov-22 show --show-line-counts-or-regions a.out -instr-profile run.profdata")
	}
	if got, want := report("tenon cc "), report(""); got != want || !strings.Contains(want, "|     13|inline int odd") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestCCWithProfiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ours, _ := sizes(t, dir, "-O2")
	for _, kind := range []string{"-fprofile", "-fprofile-instr"} {
		const compile = "tenon cc clang++-22 -std=c++20 -O2 serve.cpp "
		quietly(t, dir, compile+kind+"-generate")
		quietly(t, dir, filepath.Join(dir, "a.out"), "LLVM_PROFILE_FILE=run.profraw")
		quietly(t, dir, testenv.Need(t, "llvm-profdata-22")+" merge run.profraw -o run.profdata")
		quietly(t, dir, compile+kind+"-use=run.profdata")
		expect(t, ours, filepath.Join(dir, "a.out"))
		mentions(t, quietly(t, dir, compile+kind+"-use=run.profdata -S -emit-llvm -o -"), `"function_entry_count", i64 1}`)
	}
}

func TestCCWritesNoTemporaryPath(t *testing.T) {
	t.Parallel()
	dir, temporary := t.TempDir(), t.TempDir()
	writeFile(t, dir, "src/serve.cpp", sizedProgram)
	for _, flags := range []string{"-fstack-usage -fsanitize=address", "-flto=thin", "-S -emit-llvm"} {
		out := t.TempDir()
		quietly(t, dir, "tenon cc clang++-22 -std=c++20 -O2 -Qunused-arguments -c src/../src/serve.cpp -o "+out+"/serve.o "+flags, "TMPDIR="+temporary)
		for name, content := range filesIn(t, out) {
			if strings.Contains(content, temporary) || !strings.Contains(content, "serve.cpp") {
				t.Errorf("with %s, %s names a temporary file, or not the source", flags, name)
			}
		}
	}
}

func TestCCPassesThroughWithNoRoomForItsFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "serve.cpp", sizedProgram)
	compile := tenonPath(t) + " cc " + testenv.Need(t, "clang++-22") + " -std=c++20 -O2 -c serve.cpp && rm serve.o"
	// The object fits under the limit, and the IR does not.
	for _, script := range []string{"TMPDIR=/no/such/folder " + compile, "trap '' XFSZ; ulimit -f 6; " + compile} {
		got := command{args: []string{testenv.Need(t, "bash"), "-c", script}, dir: dir}.run(t)
		if mentions(t, got.Stderr, "passing through"); got.Status != 0 {
			t.Errorf("%s: %+v", script, got)
		}
	}
}

func TestCCWithCcache(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ccache")
	dir := t.TempDir()
	ours, theirs := sizes(t, dir, "-O2")
	cache := "CCACHE_DIR=" + filepath.Join(dir, "cache")
	for _, step := range []struct{ launcher, size string }{
		{"ccache", theirs}, {"tenon cc ccache", ours}, {"tenon cc ccache", ours}, {"ccache tenon cc", ours}, {"ccache tenon cc", ours}, {"ccache", theirs},
	} {
		quietly(t, dir, step.launcher+" clang++-22 -std=c++20 -O2 -c serve.cpp", cache)
		quietly(t, dir, "clang++-22 serve.o")
		expect(t, step.size, filepath.Join(dir, "a.out"))
		check(t, os.Remove(filepath.Join(dir, "serve.o")))
	}
	mentions(t, quietly(t, dir, "ccache --print-stats", cache), "cache_miss\t3\n")
}

func TestCCSaysWhatItDid(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "serve.cpp", sizedProgram)
	writeFile(t, dir, "plain.cpp", "int plain;")
	got := inFolder(t, dir, "tenon cc --verbose clang++-22 -std=c++20 -O2 -c serve.cpp plain.cpp")
	mentions(t, got.Stderr, "tenon cc: serve.cpp: coroutines split: 1, after ", "tenon cc: plain.cpp: no coroutines\n")
	mentions(t, inFolder(t, dir, "tenon cc clang++-22 serve.o", "TENON_CC_VERBOSE=1").Stderr, "the command compiles no C++")
}
