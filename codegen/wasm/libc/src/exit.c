// The ways to end.
#include "libc.h"

static struct handler {
  void (*run)(void *);
  void *argument;
  struct handler *next;
} *handlers;

int __cxa_atexit(void (*run)(void *), void *argument, void *module) {
  struct handler *h = malloc(sizeof *h);
  *h = (struct handler){run, argument, handlers};
  handlers = h;
  return 0;
}

static void call(void *function) { ((void (*)(void))function)(); }
int atexit(void (*run)(void)) { return __cxa_atexit(call, (void *)run, NULL); }

void _Exit(int status) { __host_exit(status); }
ALIAS(_exit, _Exit);

void exit(int status) {
  for (struct handler *h; (h = handlers);) {
    handlers = h->next;
    h->run(h->argument);
  }
  __host_exit(status);
}

__attribute__((noinline)) void abort(void) { __builtin_trap(); }

// Hosts recognise this name in a stack trace.
__attribute__((noinline)) void __out_of_memory(void) { __builtin_trap(); }

void __assert_fail(const char *condition, const char *file, int line, const char *function) {
  fprintf(stderr, "%s:%d: %s: assertion failed: %s\n", file, line, function, condition);
  abort();
}
