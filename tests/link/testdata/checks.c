/* The other half of freestanding.c, which is compiled in every code model. */
extern int elsewhere;
extern __thread int shared_counter;
int twice(int), bounce(int);
extern int absent(void) __attribute__((weak));

static __thread long long wide __attribute__((aligned(32))) = 1LL << 40;
static __thread volatile int zeroed[3];
static volatile char large[1 << 17];
static int order;
int (*volatile pointer)(int) = twice;
static const char *const volatile words[] = {"zero", "one"};

__attribute__((constructor(300))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor)) static void third(void) { order = order * 10 + 3; }
__attribute__((constructor(200))) static void first(void) { order = order * 10 + 1; }

static int thrice(int n) { return 3 * n; }
static int (*choose(void))(int) { return thrice; }
int indirect(int) __attribute__((ifunc("choose")));

int tail_call(int n) { return bounce(n); }

__attribute__((noinline)) static int pick(int n) {
  switch (n) {
  case 0: return twice(1);
  case 1: return elsewhere;
  case 2: return twice(elsewhere);
  case 3: return shared_counter;
  case 4: return bounce(2) + 1;
  case 5: return order - 100;
  default: return 0;
  }
}

int check(void) {
  long long *volatile address = &wide;
  int sum = 0;
  for (volatile int i = 0; i < 7; i++) sum += pick(i);
  zeroed[2] += 4, large[sizeof large - 1] += 2;
  if (sum != 2 + 5 + 10 + 30 + 8 + 23) return 1;
  if (pointer(4) != 8 || pointer != twice) return 2;
  if (*address != 1LL << 40 || (unsigned long)address % 32 || zeroed[0] + zeroed[2] != 4) return 3;
  if (large[0] + large[sizeof large - 1] != 2 || words[1][2] != 'e') return 4;
  if (indirect(5) != 15) return 5;
  if (absent) return 6;
  return 42;
}
