// Overruns its stack in the way that its argument names. A stack protector or a guard page must stop it.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define APART __attribute__((noinline))
enum { page = 4096, stackBytes = 256 << 10, below = 16 << 20 };

static volatile size_t length = 8;
static void *volatile sink;
static char *guard;

APART static void fill(char *p) { memset(p, 'x', length); }
APART int next(int n) { return n + length; }

APART static void array(void) { char a[16]; fill(a); }
APART static void dynamic(void) { fill(__builtin_alloca(next(0) > 0 ? 16 : 32)); }
APART static int tail(int n) { char a[16]; fill(a); __attribute__((musttail)) return next(n); }

// Each of these would land in the memory below the guard page, were that not touched on the way.
APART static void large(void) { char a[1 << 20]; fill(a); }
APART static void aligned(void) { _Alignas(1 << 20) char a[16]; fill(a); }
APART static void variable(void) { fill(__builtin_alloca(length << 17)); }
APART static void steps(void) {
	char *p;
	for (int n = 0; n < 1000; n++) sink = p = __builtin_alloca(length * 128);
	fill(p);
}

static void stopped(int signal, siginfo_t *info, void *context) {
	if ((size_t)((char *)info->si_addr - guard) < page) write(2, "stopped in the guard", 20);
	_exit(1);
}

static void *thread(void *function) {
	static char spare[1 << 16];
	sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, 0);
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = stopped, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0);
	((void (*)(void))function)();
	return 0;
}

static void onGuardedStack(void (*function)(void)) {
	char *memory = mmap(0, 2 * below, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	guard = (char *)((size_t)(memory + below) & -(1 << 20)) + (1 << 19);
	mprotect(guard, page, PROT_NONE);
	pthread_attr_t attr;
	pthread_attr_init(&attr);
	pthread_attr_setstack(&attr, guard + page, stackBytes);
	pthread_t t;
	pthread_create(&t, &attr, thread, function);
	pthread_join(t, 0);
}

int main(int count, char **args) {
#define IS(name) !strcmp(args[1], #name)
	if (IS(fits)) array(), dynamic(), tail(1), large(), aligned(), variable(), steps();
	if (IS(array)) length = 48, array();
	if (IS(dynamic)) length = 160, dynamic();
	if (IS(tail)) length = 48, tail(1);
	if (IS(large)) onGuardedStack(large);
	if (IS(aligned)) onGuardedStack(aligned);
	if (IS(variable)) onGuardedStack(variable);
	if (IS(steps)) onGuardedStack(steps);
	printf("returned");
}
