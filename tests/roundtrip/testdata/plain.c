// C that needs no header, so that it compiles for any target.
typedef __SIZE_TYPE__ size_t;
struct packet { unsigned kind : 3, size : 13; union { float f; long long n; } body; char name[11]; };
enum colour { red = -1, green, blue = 1 << 30 };
struct packet table[3] = {{1, 2, {.f = 1.5f}, "one"}, [2] = {.name = "\xff\n\"\\"}};
const char *const names[] = {table[0].name + 1, "two", 0};
size_t address = (size_t)&table[1];
long double third = 1.0L / 3;
_Complex double turn = 1.0i;
static volatile _Atomic int counter;
extern int missing(void) __attribute__((weak));
int print(const char *, ...);

struct packet swap(struct packet p, enum colour c) {
  struct packet q = table[c & 1];
  table[c & 1] = p;
  turn *= turn;
  return q;
}

int sum(int n, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, n);
  int cells[n], total = 0;
  for (int i = 0; i < n; i++) total += cells[i] = __builtin_va_arg(list, int);
  __builtin_va_end(list);
  return total + print("%d", cells[n / 2]) + (missing ? missing() : 0);
}

int count(int *expected, char *buffer) {
  counter += 2;
  __c11_atomic_thread_fence(__ATOMIC_ACQUIRE);
  __builtin___memset_chk(buffer, 0, *expected, __builtin_object_size(buffer, 0));
  return __c11_atomic_compare_exchange_weak(&counter, expected, 7, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

void scale(float *restrict to, const float *restrict from, size_t n) {
  __builtin_assume(n > 3);
#pragma clang loop unroll(disable)
  for (size_t i = 0; i < n; i++) to[i] = __builtin_expect(from[i] > 0, 1) ? from[i] * 2 : -from[i];
}

// With this sanitizer, llvm-as 16 and 19 mistake one block for another.
#if !__has_feature(memory_sanitizer)
int interpret(const unsigned char *code) {
  static void *const steps[] = {&&add, &&stop};
  int total = 0;
  goto *steps[*code++];
add:
  switch (*code++) { case 1: total += 5; break; case 9: total *= 3; break; case 200: __builtin_trap(); }
  goto *steps[*code++];
stop:
  return total;
}
#endif

#ifdef __x86_64__
__asm__(".globl marker\nmarker:");
_Thread_local __int128 wide = (__int128)1 << 100;
int jump(int n, int *cell) {
  int out;
  __asm__ goto("test %2, %2; jz %l[zero]; js %l[minus]" : "=r"(out), "=m"(*cell) : "r"(n) : "cc" : zero, minus);
  return out;
zero:
  return 1;
minus:
  return 2;
}
#endif

#if defined __x86_64__ && defined __linux__
static void *choose(void) { return (void *)count; }
int chosen(int *, char *) __attribute__((ifunc("choose")));
int other(int, ...) __attribute__((alias("sum"), visibility("hidden")));
__attribute__((constructor(200), section(".text.start"), annotate("first"))) static void start(void) { counter = 1; }
#endif
