// An object that is live on only one path into a join is first written after it, in the bytes of another.
#include <coroutine>
extern "C" int printf(const char *, ...);
struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> h;
  void run() { while (!h.done()) h.resume(); h.destroy(); }
};
template <class T> T *aligned(T *p) { return (T *)(((unsigned long)p + 31) & ~31ul); }
volatile long zero = 0;
int result[64];
__attribute__((noinline)) Task f(bool early) {
  float a[80];
  {
    int copy[64];
    if (early) {
      printf("%p\n", a); for (int &c : copy) c = 0;  // never runs
    } else {
      int b[80];                   // shares its bytes with a
      for (int n = 0; n < 64; n++) aligned(b)[n] = 42;
      co_await std::suspend_always{};
      for (int n = 0; n < 64; n++) copy[n] = aligned(b)[n];
    }
    aligned(a)[zero] = 2.0f;       // the first write on this path
    for (int n = 0; n < 64; n++) result[n] = copy[n];
  }
  co_await std::suspend_always{};
  printf("%d\n", result[0]);
  if (zero) printf("%p\n", a);
}
int main() { f(zero).run(); }
