// Each buffer is a new object in each iteration, and in scope at no suspend.
#include <coroutine>
struct T { struct promise_type { T get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
  std::suspend_always initial_suspend() { return {}; } std::suspend_always final_suspend() noexcept { return {}; } void return_void() {} void unhandled_exception() {} };
  std::coroutine_handle<> h; };
void fill(char*); struct Log { char text[4096]; Log(); ~Log(); bool flush(); };
T once()   { co_await std::suspend_always{}; { char buf[4096]; fill(buf); } }
T looped() { for (;;) { co_await std::suspend_always{}; { char buf[4096]; fill(buf); } } }
T counted(int n) { while (n--) { co_await std::suspend_always{}; { char buf[4096]; fill(buf); } } }
T object(int n) { while (n--) { co_await std::suspend_always{}; { Log l; l.flush(); } } }
T call_first(int n) { while (n--) { { char buf[4096]; fill(buf); } co_await std::suspend_always{}; } }
static void helper() { char buf[4096]; fill(buf); }
T inlined(int n) { while (n--) { co_await std::suspend_always{}; helper(); } }
