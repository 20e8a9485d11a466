// Atomics among threads, thread-locals, inline assembly, and unwinding through frames that are signed and guarded.
#include <csignal>
#include <cstdio>
#include <cstring>
#include <pthread.h>
#include <unistd.h>

static unsigned __int128 pair;
static unsigned char bytes;
static unsigned long by_hand;
static bool torn;
static thread_local long own = 5;

static void *count(void *) {
  for (int n = 0; n < 20000; n++) {
    __atomic_fetch_add(&pair, (unsigned __int128)1 << 64 | 1, __ATOMIC_RELAXED);
    auto seen = __atomic_load_n(&pair, __ATOMIC_ACQUIRE);
    if ((unsigned long)seen != seen >> 64) torn = true;
    __atomic_fetch_sub(&bytes, 3, __ATOMIC_ACQ_REL);
    unsigned long value, status;
    asm volatile("1: ldxr %0, %2; add %0, %0, #%3; stxr %w1, %0, %2; cbnz %w1, 1b" : "=&r"(value), "=&r"(status), "+Q"(by_hand) : "I"(2));
    own++;
  }
  return (void *)own;
}

static void say(const char *text) {
  register long number asm("x8") = 64, x0 asm("x0") = 1, x2 asm("x2") = strlen(text);
  register const char *x1 asm("x1") = text;
  asm volatile("svc #0" : "+r"(x0) : "r"(number), "r"(x1), "r"(x2) : "memory");
}

static bool is_odd(int n) {
  asm goto("tbnz %w0, #0, %l[odd]" : : "r"(n) : : odd);
  return false;
odd:
  return true;
}

[[gnu::noinline]] static void *caller() { return __builtin_return_address(0); }

[[gnu::noinline]] static double descend(int depth, double x) {
  char *room = (char *)__builtin_alloca(5000 * depth + 1);
  asm volatile("" : : "r"(room) : "memory", "x30", "d9");
  if (depth == 0) throw 7;
  try {
    return descend(depth - 1, x * 2) + x;
  } catch (int n) {
    if (depth < 3) throw n + (int)x;
    return n + x;
  }
}

[[gnu::noinline]] static void smash(size_t size) {
  char buffer[16];
  asm volatile("" : "+r"(size));
  memset(buffer, 1, size);
  asm volatile("" : : "r"(buffer) : "memory");
}

int main() {
  setvbuf(stdout, nullptr, _IONBF, 0);
  pthread_t thread;
  void *theirs;
  pthread_create(&thread, nullptr, count, nullptr), count(nullptr), pthread_join(thread, &theirs);
  printf("%lu %d %lu %d %ld %ld\n", (unsigned long)pair, bytes, by_hand, torn, own, (long)theirs);
  unsigned __int128 expected = 1;
  __atomic_store_n(&pair, (unsigned __int128)9 << 64 | 1, __ATOMIC_SEQ_CST);
  for (int n = 0; n < 2; n++) printf("%d\n", __atomic_compare_exchange_n(&pair, &expected, 0, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
  say("said\n");
  printf("%d %d %g %d\n", is_odd(3), is_odd(4), descend(4, 1.5), (unsigned long)caller() >> 48 == 0);
  signal(SIGABRT, [](int) { say("caught\n"), _exit(0); });
  smash(16), smash(24);
}
