// An optimiser hoists the store of the buffer's address out of the loop, so the buffer must not move.
#include "task.h"

struct View { char *data; };
char *volatile seen;
[[gnu::noinline]] static void fill(const View &view, int n) { seen = view.data, view.data[0] = n; }
[[gnu::noinline]] void scrub() { volatile char bytes[512]; for (auto &b : bytes) b = 0; }

[[gnu::noinline]] Task serve(int rounds) {
  View view;
  unsigned long start;
  for (int n = 1; n <= rounds; n++) {
    co_await std::suspend_always{};
    char buffer[64];
    view.data = buffer, start = (unsigned long)buffer;
    fill(view, n);
    printf("%d %d\n", buffer[0], (unsigned long)seen == start);
  }
}

[[gnu::noinline]] void resume_at(int depth, std::coroutine_handle<> h) {
  volatile char bytes[200];
  depth ? resume_at(depth - 1, h) : h.resume();
  bytes[0] = 0;
}

int main(int argc, char **) {
  Task t = serve(argc + 2);
  for (int depth = 0; !t.h.done(); depth++) resume_at(depth, t.h), scrub();
  t.h.destroy();
}
