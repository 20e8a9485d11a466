// The child's frame is inside its parent's, and the child ends without a final suspend. It must free nothing.
#include <coroutine>
#include <cstdio>
#include <cstdlib>

int live;
struct [[clang::coro_await_elidable]] Job {
  struct promise_type {
    static void *operator new(std::size_t n) { return live++, std::malloc(n); }
    static void operator delete(void *p) { live--, std::free(p); }
    Job get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
  bool await_ready() { return false; }
  [[gnu::noinline]] bool await_suspend(std::coroutine_handle<>) { return handle.resume(), false; }
  void await_resume() {}
};

Job child() { std::puts("child"); co_return; }
Job parent() { co_await child(); co_await std::suspend_always{}; }

int main() {
  auto handle = parent().handle;
  handle.resume(), handle.resume();
  std::printf("live %d\n", live);
}
