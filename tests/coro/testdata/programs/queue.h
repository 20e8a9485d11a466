#pragma once
#include "task.h"

// A single-threaded run queue. `co_await Tick{}` goes to the back of it.
static std::coroutine_handle<> ready[256];
static unsigned readyHead, readyTail;
static void post(std::coroutine_handle<> h) { ready[readyTail++ % 256] = h; }
static void drain() { while (readyHead != readyTail) ready[readyHead++ % 256].resume(); }
struct Tick {
  bool await_ready() noexcept { return false; }
  void await_suspend(std::coroutine_handle<> h) noexcept { post(h); }
  void await_resume() noexcept {}
};
template <class T> T run(Task<T> t) { post(t.h); drain(); return t.await_resume(); }
