// Chains of generators: fast only where they are inlined and their frames leave the heap.
#include <coroutine>
#include <cstdio>
#include <utility>

struct Numbers {
  struct promise_type {
    unsigned long value;
    Numbers get_return_object() { return Numbers{std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(unsigned long v) { return value = v, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
  explicit Numbers(std::coroutine_handle<promise_type> h) : handle(h) {}
  Numbers(Numbers &&other) : handle(std::exchange(other.handle, {})) {}
  ~Numbers() { if (handle) handle.destroy(); }
  bool next() { return handle.resume(), !handle.done(); }
  unsigned long value() { return handle.promise().value; }
};

static Numbers range(unsigned long from, unsigned long to) {
  while (from < to) co_yield from++;
}

static Numbers collatz(unsigned long n) {
  for (; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) co_yield n;
}

static Numbers lengths(unsigned long limit) {
  for (auto starts = range(1, limit); starts.next();) {
    unsigned long length = 0;
    for (auto steps = collatz(starts.value()); steps.next();) length++;
    co_yield length;
  }
}

int main() {
  unsigned long total = 0;
  for (auto all = lengths(1000); all.next();) total += all.value();
  printf("%lu\n", total);
}
