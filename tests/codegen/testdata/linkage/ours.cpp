#include "shared.h"

#define WEAK __attribute__((weak))

extern "C" {
int defined = 1, started;
WEAK int replaced = 2;
extern int aliased __attribute__((alias("defined")));
const char *const names[] = {"first", "second"};
__attribute__((visibility("hidden"))) int hidden = 3;
__attribute__((visibility("protected"))) int kept = 4;
WEAK extern int absent;
extern int tentative;

WEAK int overridden() { return 0; }
int callsOverridden() { return overridden() + replaced + hidden + kept + !&absent; }

static int original() { return 5; }
int byAlias() __attribute__((alias("_ZL8originalv")));
static void *resolver() { return (void *)original; }
int chosen() __attribute__((ifunc("_ZL8resolverv")));

__attribute__((constructor(300))) static void second() { started = 10 * started + 2; }
__attribute__((constructor(200))) static void first() { started = 10 * started + 1; }
__attribute__((destructor)) static void last() { puts("destructor"); }
static void third() { started = 10 * started + 3; }
__attribute__((used, section(".init_array"))) static void (*const byHand)() = third;

__attribute__((used, retain, section("table"))) static const int one = 1, two = 2;
extern const int __start_table[], __stop_table[];
int sumOfSection() {
	int sum = 0;
	for (const int *p = __start_table; p < __stop_table; p++) sum += *p;
	return sum;
}

void *addressOfTheirs() { return (void *)passesOn; }
int *theirVariableAddress() { return &theirVariable; }
int *theirThreadsAddress() { return &theirThreads; }
int *tentativeAddress() { return &tentative; }
int ourValue() { return Holder<int>::value; }
int *ourPerThread() { return &perThread; }

__thread int ourThreads = 1;
static __thread volatile int local = 2;
__thread int early __attribute__((tls_model("initial-exec"))) = 3;
int sumOfThreadLocals() { return ourThreads + local + early + theirThreads; }

// These two and passesOn call one another, so that an exception unwinds the frames of both compilers.
void throws(int depth, int &cleanups) {
	Cleanup c{cleanups};
	*(volatile char *)__builtin_alloca(depth + 1) = 0;
	if (depth == 0) throw Failure(7);
	passesOn(depth - 1, cleanups);
}

double catches(int depth, int &cleanups, double kept) {
	try {
		passesOn(depth, cleanups);
	} catch (int n) {
		return -n;
	} catch (const Failure &f) {
		return f.code + kept + depth;
	}
	return 0;
}

Shape *square(double side) {
	struct Square : Shape {
		double side;
		double area() const override { return side * side; }
	} *s = new Square;
	s->side = side;
	return s;
}
}

Shape::~Shape() {}
