// The inline assembly that ordinary C has.
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "expect.h"

static int shared;
static volatile sig_atomic_t breakpoints;

static void countBreakpoint(int number) { breakpoints += number == SIGTRAP; }

APART static int jumps(int n) {
#ifdef __x86_64__
	__asm__ goto("test %0, %0; jz %l1" : : "r"(n) : "cc" : zero);
#else
	__asm__ goto("cbz %w0, %l1" : : "r"(n) : : zero);
#endif
	return 1;
zero:
	return 2;
}

static long systemCall(long number, long a, long b, long c) {
#ifdef __x86_64__
	__asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
	return number;
#else
	register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
	__asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
	return x0;
#endif
}

static unsigned long counter(void) {
	unsigned long low, high = 0;
#ifdef __x86_64__
	__asm__ volatile("lfence; rdtsc" : "=a"(low), "=d"(high));
#else
	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(low));
#endif
	return high << 32 | low;
}

int main(int one, char **args) {
	long a = one + 1, b = one + 2;
	double real = one + 0.5;
	struct { long x, y, z; } group = {1, 2, 3};
	__asm__ volatile("" : "=r"(a), "=r"(b) : "1"(a), "0"(b));
	EXPECT(a == 3 && b == 2);
	__asm__ volatile("" : "+m,m"(group), "+g,g"(a), "+r,m"(real) : "i,i"(4), "X,X"(b) : "memory");
	EXPECT(group.z == 3 && a == 3 && real == 1.5);
	__asm__ volatile("/* a comment */ nop\n\t.p2align 4\n\tnop");
	EXPECT(jumps(one) == 1 && jumps(one - 1) == 2);
	EXPECT(systemCall(SYS_getpid, 0, 0, 0) == getpid());
	EXPECT(systemCall(SYS_write, -1, (long)&a, 1) == -9);
	EXPECT(counter() != 0);
	int old = 5;
#ifdef __x86_64__
	unsigned leaf = 0, vendor[3];
	__asm__ volatile("cpuid" : "+a"(leaf), "=b"(vendor[0]), "=d"(vendor[1]), "=c"(vendor[2]));
	__asm__ volatile("pause; mfence; rep; nop; lock; xaddl %0, %1" : "+r"(old), "+m"(shared) : : "memory", "cc");
	// What lives across the statement must leave the registers that it clobbers.
	__asm__ volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d; xor %%r15d, %%r15d" : : : "rbx", "r12", "r15", "xmm15", "cc");
	signal(SIGTRAP, countBreakpoint);
	__asm__ volatile("int $3");
	a += leaf > 0 && vendor[0] != 0;
#else
	__asm__ volatile("yield; dmb ish; mov x19, #0; mov x20, #0" : : : "memory", "x19", "x20", "v31");
	shared = old, old = 0, a++, breakpoints++;
#endif
	EXPECT(old == 0 && shared == 5 && a == 4 && b == 2 && breakpoints == 1);
}
