// An optimiser tests the buffer's address once, before the loop, so the buffer must not move.
#include "task.h"

extern "C" int fflush(void *);

[[gnu::noinline]] void fill(char *buffer, bool aligned) { printf("%d", aligned == ((unsigned long)buffer % 32 == 0)); }
[[gnu::noinline]] void below(char *buffer, const char *other, bool is) { printf("%d", is == (buffer < other)); }

// The comparison is hoisted.
[[gnu::noinline]] Task compares(int rounds) {
  while (rounds--) {
    co_await std::suspend_always{};
    char buffer[64];
    fill(buffer, (unsigned long)buffer % 32 == 0);
  }
}

// The loop is copied for each outcome.
[[gnu::noinline]] Task branches(int rounds) {
  while (rounds--) {
    co_await std::suspend_always{};
    char buffer[64];
    if ((unsigned long)buffer % 32 == 0) fill(buffer, true), printf(".");
    else printf(""), fill(buffer, false), fflush(nullptr), printf("."), fflush(nullptr);
  }
}

// Pointers are ordered, as by a test for overlap.
[[gnu::noinline]] Task orders(int rounds, const char *other) {
  while (rounds--) {
    co_await std::suspend_always{};
    char buffer[64];
    below(buffer, other, buffer < other);
  }
}

[[gnu::noinline]] void resume_below(int bytes, std::coroutine_handle<> h) {
  asm volatile("" : : "r"(__builtin_alloca(bytes)) : "memory");
  h.resume();
  asm volatile("");
}

void run(Task t, int step) {
  for (int n = 1; !t.h.done(); n++) resume_below(n * step, t.h);
  t.h.destroy();
  printf("\n");
}

int main(int argc, char **) {
  char here;
  run(compares(argc + 3), 16);
  run(branches(argc + 3), 16);
  run(orders(argc + 3, (char *)((unsigned long)&here - 10000)), 4000);
}
