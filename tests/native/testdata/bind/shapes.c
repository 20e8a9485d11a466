#include "shapes.h"

#include <errno.h>
#include <stdarg.h>

struct handle { int value; };
int shapes_counter = 3;
const char shapes_version[] = "1.0";

static int negate(int n) { return -n; }

int shapes_add(int a, int b) { return a + b + shapes_counter - 3; }
int shapes_short_add(int a, int b) { return a + b; }
long shapes_seven(long a, long b, long c, long d, long e, long f, long g) { return a + b + c + d + e + 10 * f + 100 * g; }
int64_t shapes_narrow(signed char type, unsigned short range, bool func) { return type + range + func; }
float shapes_scale(float x, int n, double y, float z) { return x * n + y - z; }
double shapes_short_scale(int n, double x) { return n * x; }
long shapes_round(double x) { return x + 0.5; }
bool shapes_is_null(const void *p) { return !p; }
point shapes_swap(point p) { return (point){p.y, p.x}; }
union number shapes_double(union number n) { return (union number){.d = 2 * n.d}; }
struct flags shapes_next_flags(struct flags f) { return (struct flags){f.a + 1, f.b - 1, !f.c, f.after + 1, f.d + 1}; }
void shapes_fill_flags(struct flags *f) { *f = shapes_next_flags(*f); }
struct large shapes_turn(struct large l) { l.a[0][0] = l.a[2][1]; return l; }
node *shapes_list(void) { static node last = {0, "last", BLUE, 1LL << 40}, first = {&last}; return &first; }
void shapes_fill(struct tagged *t, struct wire *w, struct spaced *s) { t->i = 7; w->value = 0x01020304; s->b = 9; }
struct buffer *shapes_buffer(void) { static struct buffer b = {2, "hi"}; return &b; }
handle *shapes_open(void) { static handle h = {11}; return &h; }
int shapes_read(handle *h) { return h->value; }
double shapes_measure(measure m) { return m((point){1.5, 2}, 10); }
int shapes_each(int (*visit)(int n, void *context), void *context) { return visit(1, context) + visit(2, context); }
const struct table *shapes_table(void) { static const struct table t = {negate}; return &t; }
int shapes_fail(int code) { errno = code; return -1; }
long double shapes_extended(long double x) { return x; }
int shapes_aliased(void) { return 3; }
int shapes_renamed(void) { return 2; }

int shapes_sum(int count, ...) {
  va_list list;
  va_start(list, count);
  int sum = 0;
  while (count--) sum += va_arg(list, double);
  va_end(list);
  return sum;
}
