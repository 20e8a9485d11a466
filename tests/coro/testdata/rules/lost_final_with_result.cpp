// The body always throws, so an optimiser deletes the final suspend. The result has a destructor too.
#include <coroutine>
#include <cstdio>
struct Noisy { const char *n; Noisy(const char *n) : n(n) {} Noisy(Noisy &&o) : n(o.n) { o.n = nullptr; } ~Noisy() { if (n) std::printf("~%s ", n); } };
struct task {
  struct promise_type {
    Noisy p{"promise"};
    struct gro { std::coroutine_handle<> h; operator task() { return task{h}; } [[gnu::noinline]] ~gro() { std::printf("%s", h ? "" : "?"); } }; gro get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<> h;
  explicit task(std::coroutine_handle<> h) : h(h) {}
  [[gnu::noinline]] ~task() { if (h) h.destroy(); }
};
[[gnu::noinline]] task f(Noisy param) { Noisy local{"local"}; co_await std::suspend_always{}; throw 1; }
int main() { { task t = f(Noisy{"param"}); try { t.h.resume(); } catch (int) { std::printf("caught "); } } std::puts("end"); }
