// The parameter's value differs between the final suspend and the exception that leaves the coroutine.
#include <coroutine>
#include <cstdio>

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<> handle;
};
struct Owner {
  int id;
  Owner(int id) : id(id) {}
  Owner(Owner &&other) : id(other.id) { other.id = 0; }
  ~Owner() { if (id) std::printf("released %d\n", id); }
};

[[gnu::noinline]] int next(int n) { if (n == 3) throw n; return n + 1; }
[[gnu::noinline]] Task advance(Owner owner) {
  owner.id = next(owner.id);
  owner.id = next(owner.id);
  owner.id = next(owner.id);
  co_return;
}

int main(int argc, char **) {
  Task t = advance(argc);
  try { t.handle.resume(); } catch (int) { std::puts("caught"); }
  t.handle.destroy();
}
