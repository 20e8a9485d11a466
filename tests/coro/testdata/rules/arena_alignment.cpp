// Frames come from an arena, back to back. operator new(n) need only align for objects of size n
// ([basic.stc.dynamic.allocation]/3), and LLVM rounds a frame's size up to its alignment.
#include <coroutine>
#include <cstdio>
#include <xmmintrin.h>
alignas(64) static char arena[4096];
static std::size_t used;
struct task {
  struct promise_type {
    static void *operator new(std::size_t n) { void *p = arena + used; used += n; return p; }
    static void operator delete(void *) {}
    task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> h;
};
[[gnu::noinline]] task f(__m128 v, long a, long b) { co_await std::suspend_always{}; std::printf("%g %g %ld %ld\n", v[0], v[3], a, b); }
int main(int argc, char **) {
  task a = f(_mm_set1_ps(argc), argc, argc), b = f(_mm_set1_ps(argc + 1), argc + 2, argc + 3);
  a.h.resume(); b.h.resume();
}
