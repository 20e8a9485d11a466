#include <pthread.h>

#include "shared.h"

#define EXPECT(holds) ((holds) || printf("line %d: not %s\n", __LINE__, #holds))

extern "C" {
int theirVariable, replaced = 20, tentative = 6;
__thread int theirThreads = 4;
int overridden() { return 100; }
__attribute__((noinline)) void passesOn(int depth, int &cleanups) {
	Cleanup c{cleanups};
	if (depth < 0) throw depth;
	throws(depth, cleanups);
}
}

int main(int one, char **) {
	EXPECT(defined == 1 && names[1][0] == 's' && aliased == 1);
	EXPECT(callsOverridden() == 128);
	EXPECT(byAlias() == 5 && chosen() == 5);
	EXPECT(started == 123);
	EXPECT(sumOfSection() == 3);
	EXPECT(addressOfTheirs() == (void *)passesOn && theirVariableAddress() == &theirVariable && tentativeAddress() == &tentative);
	EXPECT(ourValue() == 101 && Holder<int>::value == 101 && counter() == 101);

	ourThreads = 11;
	pthread_t thread;
	pthread_create(&thread, 0, [](void *result) {
		EXPECT(sumOfThreadLocals() == 10 && theirThreadsAddress() == &theirThreads);
		EXPECT(*ourPerThread() == 1101 && ourPerThread() == &perThread);
		return result;
	}, 0);
	pthread_join(thread, 0);
	EXPECT(sumOfThreadLocals() == 20);

	int cleanups = 0;
	EXPECT(catches(3, cleanups, 0.5) == 10.5 && cleanups == 8);
	EXPECT(catches(-2, cleanups, 0.5) == 2 && cleanups == 9);
	double kept = one * 1.5;
	try {
		throws(2, cleanups);
	} catch (const Error &e) {
		EXPECT(cleanups == 14 && dynamic_cast<const Failure &>(e).code == 7 && kept * one == 1.5);
		puts(e.what());
	}

	Shape *s = square(3);
	EXPECT(s->area() == 9);
	delete s;
}
