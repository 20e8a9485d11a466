// The child runs off its end while its caller, which never returns, is still running. Only a frame on the heap may be freed.
#include <coroutine>
#include <cstdio>
#include <cstdlib>

std::coroutine_handle<> waiting;
struct Detached {
  struct promise_type {
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::abort(); }
  };
};
struct Later : std::suspend_always {
  void await_suspend(std::coroutine_handle<> h) { waiting = h; }
};

static Detached child() {
  co_await Later{};
  std::puts("child");
}

[[gnu::noinline]] static void poll() noexcept { waiting.resume(); }

static Detached serve(std::coroutine_handle<> other) {
  co_await Later{};
  child();
  poll();
  std::puts("done");
  if (other) other.destroy(); // makes this coroutine wait for child to be split first
  std::exit(0);
}

int main() {
  serve({});
  poll();
}
