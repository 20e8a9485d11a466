// Two classes whose vtable pointers are invariant, in scopes that do not overlap.
#include <coroutine>
#include <cstdio>
struct task { struct promise_type {
  task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
  std::suspend_never initial_suspend() { return {}; } std::suspend_always final_suspend() noexcept { return {}; }
  void return_void() {} void unhandled_exception() {} }; std::coroutine_handle<> h; };
struct A { [[gnu::noinline]] A() {} virtual int f() { return 1; } long pad[8]; };
struct B { [[gnu::noinline]] B() {} virtual int f() { return 2; } long pad[8]; };
void *volatile seen;
template <class T> int call(T &t) { seen = &t; return t.f(); }
task co() {
  int x, y;
  { A a; call(a); co_await std::suspend_always{}; x = call(a); }
  { B b; y = call(b); std::printf("%d %d\n", x, y); co_await std::suspend_always{}; call(b); }
}
int main() { co().h.resume(); }
