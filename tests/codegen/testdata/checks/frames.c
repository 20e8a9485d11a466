// Frames that move or are over-aligned, with arguments on the stack, variadics and setjmp.
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "expect.h"

#define OPAQUE(x) ({ __typeof__(x) y = x; __asm__ volatile("" : "+r"(y)); y; })
#define ALIGNED(p, n) (OPAQUE((size_t)(p)) % (n) == 0)

typedef struct { _Alignas(64) long a[41]; char last; } Large;
typedef struct { float a, b, c; } Floats;

APART long many(long a, long b, long c, long d, long e, long f, long g, long h, signed char i, short j) { return a + h + i + j; }

APART long moving(int n, long a, long b, long c, long d, long e, long f, long g, long onStack) {
	_Alignas(256) char fixed[3] = {1, 2, 3};
	long sum = ALIGNED(fixed, 256);
	for (int k = 1; k <= n; k++) {
		_Alignas(128) char row[k * 1000];
		memset(row, k, sizeof row);
		sum += many(0, 0, 0, 0, 0, 0, 0, k, -1, -2);
		sum += OPAQUE(&row[0])[0] + ALIGNED(row, 128);
	}
	return sum + OPAQUE(&fixed[0])[2] + onStack;
}

APART long copied(char first, Large x, long after) {
	long sum = ALIGNED(&x, 64) + x.a[0] + x.a[40] + x.last + after;
	memset(OPAQUE(&x), 0, sizeof x);
	return sum;
}

APART double variadic(int n, ...) {
	va_list list, again;
	va_start(list, n);
	va_copy(again, list);
	double *sums = __builtin_alloca(n * sizeof *sums), sum = 0;
	for (int k = 0; k < n; k++) {
		sum += va_arg(list, int);
		sum += va_arg(list, __int128) >> 64;
		sum += va_arg(list, Floats).c;
		sums[k] = sum += va_arg(list, long double);
	}
	return OPAQUE(sums)[n - 1] + va_arg(again, int);
}

static jmp_buf buffer;
APART void leap(int n) { longjmp(buffer, n); }

// What is computed before setjmp must be there after longjmp, though the code in between has no more use for it.
APART long returnsTwice(long seed) {
#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13)
#define EARLY(n) long early##n = OPAQUE(seed + n); double real##n = early##n;
#define LATE(n) long late##n = OPAQUE(seed * n);
#define ADD_EARLY(n) + early##n + (long)real##n
#define ADD_LATE(n) + late##n
	EACH(EARLY)
	if (setjmp(buffer)) return EACH(ADD_EARLY);
	EACH(LATE)
	leap(many(0, 0, 0, 0, 0, 0, 0, 0, 0, 1) EACH(ADD_LATE));
	return 0;
}

APART void *returnAddress(void) { return __builtin_return_address(0); }

int main(void) {
	EXPECT(moving(OPAQUE(10), 0, 0, 0, 0, 0, 0, 0, 1000) == 1 + 25 + 55 + 10 + 3 + 1000);
	Large x = {{[0] = 10, [40] = 100}, 3};
	EXPECT(copied(1, x, 1000) == 1114 && x.a[40] == 100);
#define GROUP(n) n, (__int128)(10 * n) << 64, (Floats){0, 0, 100 * n}, 1000.0L * n
	EXPECT(variadic(4, GROUP(1), GROUP(2), GROUP(3), GROUP(4)) == 11111);
	EXPECT(returnsTwice(100) == 2 * (1400 + 91));
	EXPECT((size_t)((char *)returnAddress() - (char *)main) < 4096);
}
