// Holds what is tied to a frame, next to loops and cold paths that can move.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jmp_buf back;
static int *kept;

__attribute__((noinline)) void keep(int *p) { kept = p; }

__attribute__((cold, noinline)) void warn(const char *what, int a, int b) { printf("%s %d %d\n", what, a, b); }

__attribute__((noinline, noreturn)) void bail(int n) {
  warn("bailing", n, *kept);
  longjmp(back, n);
}

int jumps(int n) {
  volatile int rounds = 0;
  int mark = n * 2;
  for (int i = 0; i < n; i++) {
    if (setjmp(back)) return rounds + *kept;
    rounds++;
  }
  keep(&mark);
  bail(n);
}

double mixed(int n, ...) {
  va_list list;
  double total = 0;
  va_start(list, n);
  for (int i = 0; i < n; i++) total += i % 2 ? va_arg(list, double) : va_arg(list, int);
  va_end(list);
  return total;
}

int rows(int n) {
  int total = 0;
  for (int i = 1; i <= n; i++) {
    int row[i];
    for (int j = 0; j < i; j++) row[j] = i ^ j;
    keep(row);
    total += kept[i / 2];
  }
  return total;
}

int threaded(const char *program) {
  static void *const steps[] = {&&add, &&twice, &&stop};
  int value = 1;
  goto *steps[*program++ - '0'];
add:
  value += 3;
  goto *steps[*program++ - '0'];
twice:
  for (int i = 0; i < value % 4; i++) value += value;
  goto *steps[*program++ - '0'];
stop:
  return value;
}

int scoped(int n) {
  int total = 0, last = 0;
  for (int i = 0; i < n; i++) {
    if (__builtin_expect(i % 9 == 4, 0)) {
      char line[40];
      int seen = last;
      keep(&seen);
      snprintf(line, sizeof line, "odd one %d after %d", i, *kept);
      warn(line, total, (int)strlen(line));
      if (i > 30) break;
      last = i;
      continue;
    }
    total += i;
  }
  return total + last;
}

int main(int argc, char **argv) {
  printf("%d\n", jumps(argc + 2));
  printf("%g\n", mixed(argc + 11, 1, 2.5, 3, 4.5, 5, 6.5, 7, 8.5, 9, 10.5, 11, 12.5));
  printf("%d %d %d\n", rows(argc + 8), threaded(argv[0] ? "010102" : "2"), scoped(argc + 50));
  exit(0);
}
