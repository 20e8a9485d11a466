// Each loop attaches its buffer again only if that has moved. An optimiser that knows of one address
// deletes the test, so the buffer must then stay where it is.
#include "task.h"

using Bits = unsigned long;
static volatile Bits target;
[[gnu::noinline]] void attach(char *buffer) { target = (Bits)buffer; }
[[gnu::noinline]] void check(char *buffer) { printf("%d", target == (Bits)buffer); }

[[gnu::noinline]] Task unrolled() {
  Bits attached = 0;
  for (int n = 0; n < 3; n++) {
    co_await std::suspend_always{};
    char buffer[64];
    if (attached != (Bits)buffer) attach(buffer), attached = (Bits)buffer;
    check(buffer);
  }
}

[[gnu::noinline]] Task pointer(int rounds) {
  for (char *attached = nullptr; rounds--;) {
    co_await std::suspend_always{};
    char buffer[64];
    if (attached != buffer) attach(attached = buffer);
    check(buffer);
  }
}

template <int size> static void step(Bits &attached) {
  char buffer[size];
  if (attached != (Bits)buffer) attach(buffer), attached = (Bits)buffer;
  check(buffer);
}

template <int size> [[gnu::noinline]] Task inlined(int rounds) {
  for (Bits attached = 0; rounds--;) {
    co_await std::suspend_always{};
    step<size>(attached);
  }
}

[[gnu::noinline]] void resume_below(int bytes, std::coroutine_handle<> h) {
  asm volatile("" : : "r"(__builtin_alloca(bytes)) : "memory");
  h.resume();
  asm volatile("");
}

void run(Task t) {
  for (int n = 1; !t.h.done(); n++) resume_below(n * 160, t.h);
  t.h.destroy();
  printf("\n");
}

int main(int argc, char **) {
  run(unrolled());
  run(pointer(argc + 2));
  run(inlined<8>(argc + 2));
  run(inlined<64>(argc + 2));
}
