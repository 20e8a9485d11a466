#include <coroutine>
#include <cstdio>

struct Generator {
  struct promise_type {
    int value;
    Generator get_return_object() { return {Handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { value = next; return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  using Handle = std::coroutine_handle<promise_type>;
  Handle handle;
  ~Generator() { handle.destroy(); }
  bool next() { handle.resume(); return !handle.done(); }
};

Generator fibonacci(int limit) {
  for (int a = 0, b = 1; a < limit; b += a, a = b - a)
    co_yield a;
}

int main() {
  for (Generator numbers = fibonacci(100); numbers.next();)
    std::printf("%d\n", numbers.handle.promise().value);
}
