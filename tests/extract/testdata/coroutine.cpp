// A coroutine that is not yet split, with one loop that suspends and one that does not.
#include <coroutine>
#include <cstdio>

struct Numbers {
  struct promise_type {
    long value;
    Numbers get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(long v) { return value = v, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() { std::puts("failed"); }
  };
  std::coroutine_handle<promise_type> handle;
};

Numbers powers(int n) {
  long table[8] = {1};
  for (int i = 1; i < 8; i++) table[i] = table[i - 1] * n;
  for (int i = 0; i < 8; i++) {
    if (table[i] > 500) [[unlikely]] {
      std::printf("%ld is too large, after %ld and %ld\n", table[i], table[i - 1], table[i - 2]);
      throw i;
    }
    co_yield table[i];
  }
}

int main(int argc, char **) {
  auto handle = powers(argc + 2).handle;
  for (handle.resume(); !handle.done(); handle.resume()) std::printf("%ld\n", handle.promise().value);
  handle.destroy();
}
