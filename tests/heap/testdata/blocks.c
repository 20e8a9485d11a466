// Each function has one allocation. Those named moved_* must lose it, and those named kept_* must not.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CASE __attribute__((noinline)) long
#define OPAQUE static __attribute__((noinline))

OPAQUE void fill(long *p, long n, long seed) { for (long i = 0; i < n; i++) p[i] = seed * 31 + i; }
OPAQUE long sum(const long *p, long n) { long s = 0; for (long i = 0; i < n; i++) s = s * 3 + p[i]; return s; }
OPAQUE void drop(long *p) { free(p); }
static long *volatile saved;
static volatile long eight = 8;

CASE moved_plain(long n) {
  long *p = malloc(64);
  if (!p) return -1;
  fill(p, eight, n);
  long s = sum(p, eight);
  free(p);
  return s;
}

CASE moved_zeroed_each_time(long n) {
  long s = 0;
  _Pragma("nounroll") for (long i = 0; i < n; i++) {
    long *p = calloc(8, sizeof *p);
    p[i & 7] += i;
    s += sum(p, eight);
    free(p);
  }
  return s;
}

CASE moved_aligned(long n) {
  long *p = aligned_alloc(256, 256);
  fill(p, eight * 4, n);
  long s = sum(p, eight * 4);
  free(p);
  return s;
}

// The last call would be a tail call, which may not see the caller's stack.
CASE moved_before_tail_call(long n) {
  long *p = malloc(64);
  fill(p, eight, n);
  long s = sum(p, eight);
  if (n > 1000) free(p);
  return n > 1000 ? s : sum(p, eight - 1);
}

CASE moved_with_several_releases(long n) {
  long *p = malloc(64);
  fill(p, eight, n);
  if (n & 1) {
    long s = sum(p, 3);
    free(p);
    return s + puts("odd");
  }
  long s = sum(p, eight);
  free(p);
  return s;
}

CASE moved_with_cursor_in_loop(long n) {
  long s = 0;
  _Pragma("nounroll") for (long i = 0; i < n; i++) {
    long *p = malloc(64);
    fill(p, eight, i);
    p[7] = 0;
    for (long *q = p + 1; *q; q++) s += *q;
    free(p);
  }
  return s;
}

CASE kept_two_live_iterations(long n) {
  long *previous = 0, s = 0;
  _Pragma("nounroll") for (long i = 0; i < n; i++) {
    long *p = malloc(64);
    fill(p, eight, i);
    s += sum(p, eight) + (previous ? 7 * sum(previous, eight) : 0);
    free(previous);
    previous = p;
  }
  free(previous);
  return s;
}

CASE kept_freed_by_callee(long n) {
  long *p = malloc(64);
  fill(p, eight, n);
  long s = sum(p, eight);
  drop(p);
  return s;
}

CASE kept_saved(long n) {
  long *p = malloc(64);
  fill(p, eight, n);
  free(saved);
  saved = p;
  return sum(saved, eight);
}

CASE kept_reallocated(long n) {
  long *p = malloc(64);
  fill(p, eight, n);
  p = realloc(p, 128);
  long s = sum(p, eight);
  free(p);
  return s;
}

CASE kept_shared_release(long n) {
  long *p = n & 1 ? malloc(64) : (long *)strdup("0123456789012345678901234567890123456789012345678901234567890123");
  fill(p, eight, n);
  long s = sum(p, eight);
  free(p);
  return s;
}

CASE kept_large(long n) {
  long *p = malloc(1 << 20);
  fill(p, eight << 10, n);
  long s = sum(p, eight << 10);
  free(p);
  return s;
}

CASE kept_variable(long n) {
  long *p = malloc(8 * n + 8);
  fill(p, n, n);
  long s = sum(p, n);
  free(p);
  return s;
}

// With the block in each frame, this would overflow the stack.
CASE kept_deep_recursion(long n) {
  long *p = malloc(1024);
  fill(p, eight, n);
  long s = sum(p, eight);
  free(p);
  return n == 5 ? kept_deep_recursion(20000) ^ s : n > 100 ? kept_deep_recursion(n - 1) * 3 ^ s : s;
}

static jmp_buf handler;
OPAQUE void jump(long n) { if (n & 1) longjmp(handler, 1); }

CASE kept_across_setjmp(long n) {
  long *p = malloc(64);
  fill(p, eight, n);
  if (!setjmp(handler)) {
    p[0] = 42;
    jump(n);
    p[0] = 43;
  }
  long s = sum(p, eight);
  free(p);
  return s;
}

int main(void) {
  long (*volatile cases[])(long) = {
      moved_plain, moved_zeroed_each_time, moved_aligned, moved_before_tail_call, moved_with_several_releases,
      moved_with_cursor_in_loop, kept_two_live_iterations, kept_freed_by_callee, kept_saved, kept_reallocated,
      kept_shared_release, kept_large, kept_variable, kept_deep_recursion, kept_across_setjmp};
  for (size_t c = 0; c < sizeof cases / sizeof *cases; c++)
    for (long n = 0; n < 10; n++) printf("%zu %ld %ld\n", c, n, cases[c](n));
}
