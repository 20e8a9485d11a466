// Each coroutine takes the address of a thread's variable, and goes on on another thread.
#include "task.h"

#include <pthread.h>

thread_local int variable;
[[gnu::noinline]] int *called() { return &variable; }
inline int *inlined() { return &variable; }
[[gnu::noinline]] void compare(void *before, void *after) { printf(before == after ? "same\n" : "another\n"); }

#define ACROSS_A_SUSPEND(name, address) \
  [[gnu::noinline]] Task name() {       \
    void *before = address;             \
    co_await std::suspend_always{};     \
    compare(before, address);           \
  }
ACROSS_A_SUSPEND(direct, &variable)
ACROSS_A_SUSPEND(through_a_call, called())
ACROSS_A_SUSPEND(through_an_inlined_call, inlined())
ACROSS_A_SUSPEND(thread_pointer, __builtin_thread_pointer())

int main() {
  Task tasks[] = {direct(), through_a_call(), through_an_inlined_call(), thread_pointer()};
  for (Task &task : tasks) {
    pthread_t thread;
    pthread_create(&thread, nullptr, [](void *task) -> void * { return static_cast<Task *>(task)->run(), nullptr; }, &task);
    pthread_join(thread, nullptr);
  }
}
