//go:build linux && amd64

package native

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
)

const headers = `#define _GNU_SOURCE 1
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
`

// ownHeap is an allocator that ends the program if it is handed another's block.
const ownHeap = `
#ifdef __cplusplus
extern "C" {
#endif
static char arena[1 << 22] __attribute__((aligned(16))); static size_t used;
static int ours(const void *p) { return (uintptr_t)p - (uintptr_t)arena < sizeof arena; }
void *calloc(size_t n, size_t size) { return arena + __sync_fetch_and_add(&used, (n * size + 16) & ~15); }
void *malloc(size_t n) { return calloc(n, 1); }
void free(void *p) { if (p && !ours(p)) abort(); }
void *realloc(void *p, size_t n) { if (p && !ours(p)) abort(); return p ? memmove(malloc(n), p, n) : malloc(n); }
#ifdef __cplusplus
}
#endif
`

func TestProgramsBehaveAsNativeOnes(t *testing.T) {
	for _, c := range []struct {
		name, source, stdout string
		status               int
		onlyHere             bool
	}{
		{name: "arguments.c", status: 7, stdout: "3 [two words] [-l] input yes 1 arguments.c.o\n", source: `
			int main(int argc, char **argv, char **envp) {
				char line[9]; while (strncmp(*envp, "MARK=", 5)) envp++;
				printf("%d [%s] [%s] %s %s %d %s\n", argc, argv[1], argv[2], fgets(line, 9, stdin), *envp + 5, gettid() == getpid(), program_invocation_short_name);
				exit(7);
			}`},
		{name: "fault.c", status: -int(syscall.SIGSEGV), source: `int main(void) { return *(volatile int *)0; }`},
		{name: "abort.c", status: -int(syscall.SIGABRT), source: `int main(void) { abort(); }`},
		{name: "pipe.c", status: -int(syscall.SIGPIPE), source: `int main(void) { int p[2]; return pipe(p) + close(p[0]) + write(p[1], "x", 1); }`},
		{name: "user.c", status: -int(syscall.SIGUSR1), source: `int main(void) { kill(getpid(), SIGUSR1); sleep(60); }`},
		{name: "constant.c", status: -int(syscall.SIGSEGV), source: `const char *const table[] = {"a"}; int main(void) { *(const char *volatile *)table = 0; }`},
		{name: "wait.c", stdout: "100 handled 1\n", source: `
			static volatile int handled; static void handle(int s) { handled = gettid() == getpid(); }
			int main(void) {
				sigset_t set, none; sigemptyset(&none); sigemptyset(&set); sigaddset(&set, SIGTERM); sigaddset(&set, SIGINT); sigprocmask(SIG_BLOCK, &set, 0);
				int got = 0, s;
				for (int i = 0; i < 100; i++) { kill(getpid(), SIGTERM); usleep(300); got += !sigwait(&set, &s) && s == SIGTERM; }
				signal(SIGINT, handle); kill(getpid(), SIGINT); usleep(1000); sigsuspend(&none);
				printf("%d handled %d\n", got, handled);
			}`},
		{name: "fork.c", stdout: "child\nparent 3\n", source: `
			int main(void) { int s; if (!fork()) { puts("child"); exit(3); } wait(&s); printf("parent %d\n", WEXITSTATUS(s)); }`},
		{name: "threads.c", stdout: "outlived main\n", source: `
			static void *work(void *first) { pthread_join((pthread_t)first, 0); puts("outlived main"); return 0; }
			int main(void) { pthread_t t; pthread_create(&t, 0, work, (void *)pthread_self()); pthread_exit(0); }`},
		{name: "deep.c", stdout: "6000\n", source: `
			static int down(int n) { volatile char page[1000]; page[0] = 1; return n ? down(n - 1) + page[0] : 0; }
			int main(void) { printf("%d\n", down(6000)); }`},
		{name: "allocator.cpp", stdout: "1\n", source: `#include <sstream>
			static int calls; static char arena[1 << 16], *next = arena;
			void *operator new(size_t n) { calls++; void *p = next; next += (n + 15) & ~15; return p; }
			void operator delete(void *) noexcept {} void operator delete(void *, size_t) noexcept {}
			int main() { std::ostringstream out; for (int i = 0; i < 99; i++) out << i; printf("%d\n", calls > 0); }`},
		{name: "own_malloc.cpp", stdout: "1 1 1 1\n", source: ownHeap + `#include <dlfcn.h>
			#include <string>
			#include <thread>
			int main() {
				for (int i = 0; i < 3; i++) std::thread([] { try { throw 1; } catch (int) {} }).join(); // libc frees the loader's blocks
				char *copy = (char *)realloc(strdup("text"), 100);
				std::string text(99, 'x');
				printf("%d %d %d %d\n", ours(copy), ours(text.data()), ours(((void *(*)(size_t))dlsym(RTLD_DEFAULT, "malloc"))(1)), !!dlopen("libresolv.so.2", RTLD_NOW));
				free(copy);
			}`},
		{name: "wrapped_malloc.c", stdout: "1 1\n", source: `#include <dlfcn.h>
			static volatile int made, freed;
			void *malloc(size_t n) { made++; return ((void *(*)(size_t))dlsym(RTLD_NEXT, "malloc"))(n); }
			void free(void *p) { freed++; ((void (*)(void *))dlsym(RTLD_NEXT, "free"))(p); }
			int main(void) { made = freed = 0; fclose(fopen("/dev/null", "r")); int m = made, f = freed; printf("%d %d\n", m, f); }`},
		{name: "hooks.c", stdout: "version 7\n", source: `#include <argp.h>
			const char *argp_program_version = "version 7";
			int main(void) { char *args[] = {"p", "--version", 0}; return 1 + argp_parse(0, 2, args, 0, 0, 0); }`},
		{name: "roots.c", stdout: "1\n", source: `#include <link.h>
			static int root;
			static int visit(struct dl_phdr_info *o, size_t size, void *p) {
				for (const ElfW(Phdr) *s = o->dlpi_phdr; s < o->dlpi_phdr + o->dlpi_phnum; s++)
					if (s->p_type == PT_LOAD && s->p_flags & PF_W && (uintptr_t)p - o->dlpi_addr - s->p_vaddr < s->p_memsz) return 1;
				return 0;
			}
			int main(void) { printf("%d\n", dl_iterate_phdr(visit, &root)); }`},
		{name: "unwind_index.c", onlyHere: true, stdout: "1\n", source: `#include <link.h>
			int main(void);
			static int visit(struct dl_phdr_info *o, size_t size, void *unused) {
				for (const ElfW(Phdr) *s = o->dlpi_phdr; s < o->dlpi_phdr + o->dlpi_phnum; s++) {
					const int *index = (const int *)(o->dlpi_addr + s->p_vaddr);
					for (int i = 0; s->p_type == PT_GNU_EH_FRAME && i < index[2]; i++)
						if ((char *)index + index[3 + 2 * i] == (char *)main) return 1;
				}
				return 0;
			}
			int main(void) { printf("%d\n", dl_iterate_phdr(visit, 0)); }`},
		{name: "pieces.c", stdout: "init\nconstructor\ndestructor\nfini\n", source: `
			#if __x86_64__
			#define CALL "call"
			#elif __arm__
			#define CALL ".arm; bl"
			#else
			#define CALL "bl"
			#endif
			void first(void) { puts("init"); } void last(void) { puts("fini"); }
			__attribute__((constructor(101))) static void start(void) { puts("constructor"); }
			__attribute__((destructor(101))) static void end(void) { puts("destructor"); }
			__asm__(".section .init,\"ax\"; " CALL " first; .section .fini,\"ax\"; " CALL " last; .text");
			int main(void) {}`},
		{name: "closed_files.c", stdout: "done\n", source: `int main(void) { closefrom(3); usleep(1000); puts("done"); }`},
		{name: "not_ctors.c", stdout: "first last\n", source: `
			__attribute__((section(".ctors_table"))) const char *names[] = {"first", "last"};
			int main(void) { printf("%s %s\n", names[0], names[1]); }`},
		{name: "fiber.c", stdout: "1\n", source: `#include <dlfcn.h>
			#include <ucontext.h>
			static ucontext_t a, b; static void fiber(void) { printf("%d\n", dlsym(RTLD_NEXT, "puts") != 0); }
			int main(void) { getcontext(&b); b.uc_stack.ss_sp = malloc(b.uc_stack.ss_size = 65536); b.uc_link = &a; makecontext(&b, fiber, 0); return swapcontext(&a, &b); }`},
		{name: "large_tls.c", stdout: "1 2 0 clean input\n", source: `
			static __thread volatile char big[1 << 20] __attribute__((aligned(256))) = {1};
			static void *work(void *unused) { return (void *)(intptr_t)big[0]++; }
			int main(void) {
				pthread_t t; void *theirs; char line[9], *volatile p = (char *)big;
				big[0]++; pthread_create(&t, 0, work, 0); pthread_join(t, &theirs);
				printf("%d %d %d %s %s\n", (int)(intptr_t)theirs, big[0], (int)((uintptr_t)p % 256), getenv("GLIBC_TUNABLES") || getenv("LD_PRELOAD") ? "dirty" : "clean", fgets(line, 9, stdin));
			}`},
	} {
		for _, m := range machines {
			if c.onlyHere && m != here {
				continue
			}
			t.Run(m.name+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				cmd := m.run(t, m.compile(t, c.name, headers+c.source), "--", "two words", "-l")
				cmd.Stdin, cmd.Env = strings.NewReader("input"), []string{"MARK=yes"}
				finish(t, cmd).want(t, c.status, c.stdout)
			})
		}
	}
}

func TestNothingRunsAfterAnError(t *testing.T) {
	const noisy = `int puts(const char *); __attribute__((constructor)) static void start(void) { puts("ran"); } `
	main, library := here.compile(t, "main.c", noisy+"int main(void) { return 0; }"), here.compile(t, "library.c", noisy+"int other(void) { return 5; }")
	finish(t, here.run(t, main, machines[1].compile(t, "foreign.c", ""))).want(t, 1, "", "foreign.c.o: this object is for aarch64", "x86-64")
	finish(t, here.run(t, main, "-l", "libabsent.so.1")).want(t, 1, "", "cannot find the library libabsent.so.1")
	finish(t, here.run(t, library)).want(t, 1, "", "no input defines a function main")
	finish(t, here.run(t, here.compile(t, "needy.cpp", "int gone(long); int main() { return gone(1); }"), library)).want(t, 1, "", "undefined symbol: gone(long)", "main in")
	finish(t, here.run(t)).want(t, 2, "", "usage")
	finish(t, here.run(t, main, "--link-only", "-lm")).want(t, 0, "")
	finish(t, here.run(t, library, "--entry", "other")).want(t, 5, "ran\n")
}

func TestASharedLibraryAsAnInput(t *testing.T) {
	library := here.compile(t, "library.c", "__thread int per_thread = 4; int shared = 30; int get(void) { return shared; }", "-fPIC")
	testenv.Run(t, nil, here.triple+"-gcc", "-shared", library, "-o", library+".so")
	for _, model := range []string{"-fPIC", "-fPIE", "-fno-pic"} {
		main := here.compile(t, "main.c", "extern __thread int per_thread; extern int shared; int get(void), *volatile p; int main(void) { p = &shared; ++*p; return get() + per_thread; }", model)
		finish(t, here.run(t, main, library+".so")).want(t, 35, "")
	}
}

func TestASharedLibrarySeesTheProgram(t *testing.T) {
	for _, m := range machines {
		library := m.compile(t, "library.c", headers+`int from_program(void), setting = 1; static char *grown, *dropped;
			__attribute__((weak)) int hook(void) { return 0; }
			__attribute__((constructor)) static void start(void) { grown = strdup("early"); dropped = strdup("x"); }
			void report(void) { free(dropped); printf("%s %d %d %d\n", (char *)realloc(grown, 999), from_program(), hook(), setting); }`, "-fPIC")
		testenv.Run(t, nil, m.triple+"-gcc", "-shared", library, "-o", library+".so")
		main := m.compile(t, "main.c", headers+ownHeap+`int setting = 4; void report(void);
			int from_program(void) { return 2; } int hook(void) { return 3; } int main(void) { report(); }`)
		finish(t, m.run(t, main, library+".so")).want(t, 0, "early 2 3 4\n")
	}
}

func TestTheStaticCXXLibrary(t *testing.T) {
	for _, m := range machines {
		inputs := []string{m.compile(t, "main.cpp", `#include <iostream>
			int main() { try { std::string().at(1); } catch (std::out_of_range &) { std::cout << "caught" << std::endl; } }`)}
		for _, name := range []string{"libstdc++.a", "libgcc_eh.a", "libgcc.a"} {
			inputs = append(inputs, strings.TrimSpace(string(testenv.Run(t, nil, m.triple+"-g++", "-print-file-name="+name))))
		}
		finish(t, m.run(t, inputs...)).want(t, 0, "caught\n")
	}
}

func TestGDBShowsSourceLines(t *testing.T) {
	tenon, err := builtTenon()
	must(t, err)
	driver, err := here.driver()
	must(t, err)
	main := here.compile(t, "main.c", "__attribute__((noipa)) int innermost(int *p) { return *p; }\nint main(void) { return innermost(0) + 1; }", "-g")
	for _, command := range [][]string{{tenon, "run", "--gdb", main}, {driver, "-gdb", main}} {
		cmd := here.command(t, testenv.Need(t, "gdb"), append([]string{"-nx", "-batch", "-ex", "run", "-ex", "backtrace", "--args"}, command...)...)
		cmd.Env = append(os.Environ(), "DEBUGINFOD_URLS=", "TMPDIR="+t.TempDir())
		got := finish(t, cmd)
		if strings.Contains(got.stderr, "ptrace") {
			t.Skip("skipped: gdb may not trace processes here")
		}
		if !strings.Contains(got.stdout, "main.c:1\n#1 ") || !strings.Contains(got.stdout, "main.c:2\n") {
			t.Errorf("gdb printed:\n%s%s", got.stdout, got.stderr)
		}
	}
}
