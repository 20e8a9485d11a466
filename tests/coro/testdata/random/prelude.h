// The types that random C++ coroutines are made of.
#include <coroutine>

#include "runtime.h"

using Handle = std::coroutine_handle<>;
inline Handle waiting;  // the coroutine to resume next

template <int N> struct Pod { u32 v[N]; };
template <int N> [[gnu::noinline]] Pod<N> makePod(u64 seed) {
  Pod<N> p;
  for (u32 &v : p.v) v = seed++ * 2654435761u;
  return p;
}
template <int N> [[gnu::noinline]] u64 takePod(Pod<N> p, u64 at) {
  p.v[at % N] ^= 5;
  sum(&p, sizeof p);
  return p.v[0];
}

// Object must neither move nor be overwritten until its destructor has run.
template <int N, int Align> struct alignas(Align < 8 ? 8 : Align) Object {
  const Object *self = this;
  u8 bytes[N];
  explicit Object(u64 seed) { mix(seed), check_aligned(this, Align), fill(bytes, N); }
  Object(Object &&from) noexcept { __builtin_memcpy(bytes, from.bytes, N); }
  ~Object() { check_same(self, this), sum(bytes, N); }
  u64 get() const { return bytes[N - 1]; }
};

// Tally is an object that the optimiser can take apart.
struct Tally {
  u64 n;
  ~Tally() { mix(n); }
};

struct Watch {
  void *p;
  Watch(void *p, u64 size) : p(p) { watch(p, size); }
  ~Watch() { unwatch(p); }
};

template <class T> struct Span {
  T *p;
  u64 n;
  T &operator[](u64 i) const { return p[i % n]; }
};
template <class T> [[gnu::noinline]] T *same(T *p) { return p; }
template <class T> [[gnu::noinline]] void point(T **to, T *p) { *to = p; }

// After inlining, only the types of these accesses tell the optimiser what they touch.
inline u64 zero;
template <class T> T *hide(T *p) { return (T *)((__UINTPTR_TYPE__)p + (__UINTPTR_TYPE__)zero); }
template <class T, int N> void scatter(T (&array)[N], u64 seed) {
  for (int i = 0; i < N; i++) hide(array)[i] = T(u8(seed + i));
}
template <class T, int N> u64 gather(T (&array)[N]) {
  u64 total = 0;
  for (int i = 0; i < N; i++) total += u64(hide(array)[i]);
  return total;
}

struct Pause {
  u64 v;
  bool await_ready() noexcept { return false; }
  void await_suspend(Handle h) noexcept { waiting = h; }
  u64 await_resume() noexcept { return v + 1; }
};
struct MaybeReady : Pause {
  bool await_ready() noexcept { return v & 1; }
};
struct MaybeStay : Pause {
  bool await_suspend(Handle h) noexcept { return (v = mix(v)) & 2 ? waiting = h, true : false; }
};
struct Throwing : Pause {
  void await_suspend(Handle h) { v = risky(v), waiting = h; }
  u64 await_resume() { return risky(v); }
};
struct Transfer : Pause {
  Handle await_suspend(Handle h) noexcept { return v & 1 ? h : (waiting = h, std::noop_coroutine()); }
};
// AtOnce lets the coroutine run on, and perhaps end, before await_suspend returns.
struct AtOnce : Pause {
  void await_suspend(Handle h) noexcept {
    try {
      h.resume();
    } catch (int e) { mix(e); }
  }
};
// Receive has its buffer filled while the coroutine is suspended.
template <int N> struct Receive {
  u8 buffer[N];
  Receive() {}
  ~Receive() { unwatch(buffer); }
  bool await_ready() noexcept { return false; }
  void await_suspend(Handle h) noexcept { fill(buffer, N), watch(buffer, N), waiting = h; }
  u64 await_resume() noexcept { return buffer[0] + buffer[N - 1]; }
};

// A detached coroutine has no final suspend: it frees itself, unless an exception leaves it.
enum Kind { lazy, rethrows, eager, detached };
// Extras are the other things that a promise may do.
enum Extra { owns = 1, converts = 2, mayNotAllocate = 4, seesArguments = 8, mayNotStart = 16 };

// Owner has a destructor with branches, as a smart pointer does.
template <bool> struct Owner {};
template <> struct Owner<true> {
  void *block = mix(6) & 1 ? frame_new(8) : nullptr;
  u64 count = mix(7) & 3;
  ~Owner() {
    if (block) frame_delete(block);
    for (u64 i = 0; i < count; i++) mix(i);
  }
};
template <class Task, bool> struct Fallback {};
template <class Task> struct Fallback<Task, true> {
  static Task get_return_object_on_allocation_failure() { __builtin_trap(); }
};
inline bool detachedLives;

template <Kind kind, int extras> struct [[clang::coro_await_elidable]] Task {
  struct promise_type;
  using Own = std::coroutine_handle<promise_type>;
  // Ticket becomes the Task only when the ramp returns. It has no destructor, which clang 22 would run too late.
  struct Ticket {
    Own h;
    Pod<5> stub = makePod<5>(8);
    operator Task() {
      if (stub.v[4] != makePod<5>(8).v[4]) __builtin_trap();
      return Task{h};
    }
  };
  struct promise_type : Owner<bool(extras & owns)>, Fallback<Task, bool(extras & mayNotAllocate)> {
    u64 result = 0;
    Handle waiter = std::noop_coroutine();
    struct Initial : std::suspend_always {
      bool await_ready() noexcept { return kind == eager; }
    };
    struct Final : std::suspend_always {
      bool await_ready() noexcept { return kind == detached; }
      Handle await_suspend(Own h) noexcept { return h.promise().waiter; }
    };
    // Lend shows its value to the outside for as long as the co_yield lasts.
    struct Lend : Pause {
      Watch lent;
    };
    promise_type() = default;
    template <class... Rest> promise_type(u64 &a, Rest &...) requires(bool(extras & seesArguments)) : Owner<bool(extras & owns)>() { result = a++; }
    ~promise_type() {
      if (kind == detached) detachedLives = false, mix(result);
    }
    static void *operator new(__SIZE_TYPE__ size) noexcept { return frame_new(size); }
    static void operator delete(void *p) { frame_delete(p); }
    auto get_return_object() {
      if (extras & mayNotStart) risky(risky(9));
      if constexpr (extras & converts) return Ticket{Own::from_promise(*this)};
      else return Task{Own::from_promise(*this)};
    }
    Initial initial_suspend() noexcept { return {}; }
    Final final_suspend() noexcept { return {}; }
    template <class T> Lend yield_value(T &&v) { return {{1}, {&v, sizeof v}}; }
    void return_value(u64 v) { result = v; }
    void unhandled_exception() {
      result = mix(99);
      if (kind == rethrows || kind == detached) throw;
    }
  };
  Own h;
  explicit Task(Own h) : h(h) {}
  Task(Task &&) = delete;
  ~Task() {
    if (kind != detached || detachedLives) h.destroy();
  }
  bool await_ready() noexcept { return false; }
  Handle await_suspend(Handle waiter) noexcept { return h.promise().waiter = waiter, h; }
  u64 await_resume() noexcept { return h.promise().result; }
};

// Counter's frames come from operator new, or are elided.
struct Counter {
  struct promise_type {
    u64 value;
    Counter get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(u64 v) noexcept { return value = v, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> h;
  ~Counter() { h.destroy(); }
  bool next() { return h.resume(), !h.done(); }
};
inline Counter counter(u64 from) {
  for (u64 i = 0; i < 2; i++) co_yield from + i;
}

template <Kind kind, int extras> void drive(const Task<kind, extras> &task) {
  detachedLives = true;
  if (kind != eager) waiting = task.h;
  try {
    for (Handle next; waiting && pause_here(); next.resume()) next = waiting, waiting = {};
  } catch (int e) { mix(e); }
  waiting = {};
  if (!detachedLives) return;
  mix(task.h.done());
  mix(task.h.promise().result);
}
