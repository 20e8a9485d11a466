// Nothing defines the extern inline functions, and the loops overflow the stack unless each call frees its alloca.
#include <alloca.h>
#include <stdio.h>

#define ALWAYS extern inline __attribute__((always_inline, gnu_inline))

__attribute__((noinline)) int touch(char *p, int n, bool throws) {
  p[0] = p[n - 1] = 1;
  if (throws) throw n;
  return p[0] + p[n - 1];
}

int destroyed;
struct Counted { ~Counted() { destroyed++; } };

ALWAYS int scratch(int n, bool throws) { return touch((char *)alloca(n), n, throws); }
ALWAYS int cleansUp(int n) { Counted c; return touch((char *)alloca(n), n, true); }
ALWAYS int first(int n, ...) { return n; }

static inline __attribute__((always_inline)) void *returnAddress() { return __builtin_return_address(0); }
__attribute__((noinline, no_stack_protector)) bool sameFrame() { return returnAddress() == __builtin_return_address(0); }

__attribute__((noinline)) int count(int n, int sum);
static inline __attribute__((always_inline)) int step(int n, int sum) {
  if (n == 0) return sum;
  [[clang::musttail]] return count(n - 1, sum + 2);
}
int count(int n, int sum) { [[clang::musttail]] return step(n, sum); }

int main(int argc, char **) {
  int sum = 0, caught = 0;
  for (int i = 0; i < 1000; i++) {
    sum += scratch(argc << 16, false);
    try { scratch(argc << 16, true); } catch (int) { caught++; }
    try { cleansUp(argc << 16); } catch (int) { caught++; }
  }
  printf("%d %d %d %d %d %d\n", sum, caught, destroyed, first(7, 8.0), sameFrame(), count(5000000, 0));
}
