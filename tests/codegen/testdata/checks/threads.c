// Atomic operations and thread-local variables, on several threads at once.
#include <pthread.h>

#include "expect.h"

enum { threads = 4, rounds = 20001, all = threads * rounds };

static _Atomic unsigned char bytes[2];
static _Atomic short shorts;
static _Atomic long longs;
static _Atomic double reals;
static _Atomic unsigned __int128 wide;
static _Atomic struct Triple { long a, b, c; } triple;
static int flipped, most, swapped, guarded, faults;
static char lock;

static __thread int zeroed;
__thread _Alignas(64) long initial[3] = {1, 2, 3};
__thread int general __attribute__((tls_model("global-dynamic"))) = 1;
static __thread int local __attribute__((tls_model("local-dynamic"))) = 2;
__thread int started __attribute__((tls_model("initial-exec"))) = 3;
__thread int own __attribute__((tls_model("local-exec"))) = 4;

APART static void step(void) { zeroed++, initial[2]++, general++, local++, started++, own++; }

static void *work(void *number) {
	for (int n = 0; n < rounds; n++) {
		bytes[0]++, bytes[1]--, shorts -= 3, longs += 1L << 33, reals += 0.5, wide += -1UL;
		__atomic_fetch_xor(&flipped, 1 << (long)number, __ATOMIC_RELAXED);
		__atomic_fetch_max(&most, n, __ATOMIC_ACQ_REL);
		int seen = __atomic_load_n(&swapped, __ATOMIC_RELAXED);
		while (!__atomic_compare_exchange_n(&swapped, &seen, seen + 1, 1, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {}
		struct Triple old = triple;
		while (!__c11_atomic_compare_exchange_strong(&triple, &old, ((struct Triple){old.a + 1, 0, old.c - 1}), __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {}
		while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) sched_yield();
		guarded++;
		__atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
		step();
	}
	long *volatile address = initial;
	if (zeroed + initial[2] + general + local + started + own != 6 * rounds + 13 || (size_t)address % 64) __sync_fetch_and_or(&faults, 1);
	return 0;
}

int main(void) {
	pthread_t t[threads];
	for (long n = 0; n < threads; n++) pthread_create(&t[n], 0, work, (void *)n);
	for (int n = 0; n < threads; n++) pthread_join(t[n], 0);
	EXPECT(bytes[0] == (unsigned char)all && bytes[1] == (unsigned char)-all);
	EXPECT(shorts == (short)(-3 * all));
	EXPECT(longs == (long)all << 33);
	EXPECT(reals == all / 2);
	EXPECT(wide == (unsigned __int128)all * -1UL);
	EXPECT(flipped == 15 && most == rounds - 1 && swapped == all);
	struct Triple last = triple;
	EXPECT(last.a == all && last.c == -all);
	EXPECT(guarded == all);
	EXPECT(!faults && zeroed == 0 && initial[2] == 3 && own == 4);
}
