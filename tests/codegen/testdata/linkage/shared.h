// What ours.cpp, which Tenon compiles, shares with theirs.cpp, which gcc compiles.
#include <stdio.h>

// Both objects have all of these, in comdat groups, and the program must end up with one of each.
inline int &counter() { static int n = 100; return n; }
template <class T> struct Holder { static T value; };
template <class T> T Holder<T>::value = ++counter();
inline thread_local int perThread = 1000 + Holder<int>::value;
struct Error {
	virtual const char *what() const = 0;
};
struct Failure : Error {
	int code;
	Failure(int code) : code(code) {}
	const char *what() const override { return "failure"; }
};
struct Cleanup {
	int &count;
	~Cleanup() { count++; }
};

struct Shape {
	virtual ~Shape();
	virtual double area() const = 0;
};

extern "C" {
// Defined by ours.cpp.
extern int defined, replaced, aliased, started;
extern const char *const names[];
extern __thread int ourThreads;
int overridden(), byAlias(), chosen(), callsOverridden();
void *addressOfTheirs();
int *theirVariableAddress(), *theirThreadsAddress(), *tentativeAddress();
int sumOfThreadLocals(), sumOfSection(), ourValue();
double catches(int depth, int &cleanups, double kept);
void throws(int depth, int &cleanups);
Shape *square(double side);
int *ourPerThread();

// Defined by theirs.cpp.
extern int theirVariable;
extern __thread int theirThreads;
void passesOn(int depth, int &cleanups);
}
