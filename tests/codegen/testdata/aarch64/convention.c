// Built twice, with -DCALLER and without, so that one compiler's code calls the other's.
// Each type is passed after few and many other arguments, by name and as a variadic one, and is returned.
#include <stdarg.h>
#include <stdio.h>

typedef float floats2 __attribute__((vector_size(8)));
typedef int ints4 __attribute__((vector_size(16)));
typedef __int128 int128;
typedef long double extended;
typedef _Complex double complex_double;
typedef struct { char a[3]; } bytes3;
typedef struct { long a, b; } longs2;
typedef struct { int a[3]; } ints3;
typedef struct { long a[5]; } longs5;
typedef struct { int128 a; } aligned_pair;
typedef struct { float a[3]; } floats3;
typedef struct { double a[4]; } doubles4;
typedef struct { double a; long b; } mixed;
typedef struct { floats2 a, b, c; } short_vectors;
typedef struct { ints4 a, b; } vectors;
typedef struct { extended a, b; } extendeds2;
typedef struct { __fp16 a[3]; } halves3;

#define TYPES(X) \
  X(long) X(double) X(floats2) X(ints4) X(int128) X(extended) X(complex_double) X(bytes3) X(longs2) X(ints3) X(longs5) \
  X(aligned_pair) X(floats3) X(doubles4) X(mixed) X(short_vectors) X(vectors) X(extendeds2) X(halves3)

#define BOTH(n) long i##n, double d##n,
#define PARAMETERS1 BOTH(1)
#define PARAMETERS5 PARAMETERS1 BOTH(2) BOTH(3) BOTH(4) BOTH(5)
#define PARAMETERS7 PARAMETERS5 BOTH(6) BOTH(7)
#define PARAMETERS9 PARAMETERS7 BOTH(8) BOTH(9)
#define ARGUMENTS1 1L, 1.0,
#define ARGUMENTS5 ARGUMENTS1 ARGUMENTS1 ARGUMENTS1 ARGUMENTS1 ARGUMENTS1
#define ARGUMENTS7 ARGUMENTS5 ARGUMENTS1 ARGUMENTS1
#define ARGUMENTS9 ARGUMENTS7 ARGUMENTS1 ARGUMENTS1
#define NAMED(T, n) T T##_after##n(PARAMETERS##n T x, signed char c, float f, T y)
#define VARIADIC(T) T T##_variadic(int before, ...)
#define DECLARE(T) NAMED(T, 1); NAMED(T, 5); NAMED(T, 7); NAMED(T, 9); VARIADIC(T);
TYPES(DECLARE)

static void show(const char *what, const void *value, size_t size) {
  printf("%s ", what);
  for (size_t n = 0; n < size; n++) printf("%02x", ((const unsigned char *)value)[n]);
  printf("\n");
}

#ifdef CALLER
static void fill(void *value, size_t size, int first) {
  for (size_t n = 0; n < size; n++) ((char *)value)[n] = first + n;
}

#define CALL(T, n)                                                   \
  z = T##_after##n(ARGUMENTS##n x, -n, n, y), show(#T, &z, sizeof z); \
  z = T##_variadic(n, ARGUMENTS##n x, -n, 0.5, y), show(#T, &z, sizeof z);
#define CALLS(T) { T x, y, z; fill(&x, sizeof x, 0x81), fill(&y, sizeof y, 0xa1); CALL(T, 1) CALL(T, 5) CALL(T, 7) CALL(T, 9) }
int main(void) { TYPES(CALLS) }
#else
#define DEFINE_NAMED(T, n) NAMED(T, n) { printf("%ld %g %d %g ", i##n, d##n, c, f), show(#T, &x, sizeof x); return y; }
#define DEFINE(T)                                                                  \
  DEFINE_NAMED(T, 1) DEFINE_NAMED(T, 5) DEFINE_NAMED(T, 7) DEFINE_NAMED(T, 9)      \
  VARIADIC(T) {                                                                    \
    va_list list, copy;                                                            \
    va_start(list, before);                                                        \
    while (before--) printf("%ld ", va_arg(list, long)), printf("%g ", va_arg(list, double)); \
    va_copy(copy, list);                                                           \
    T x = va_arg(copy, T);                                                         \
    printf("%d ", va_arg(copy, int)), printf("%g ", va_arg(copy, double)), show(#T, &x, sizeof x); \
    return va_arg(copy, T);                                                        \
  }
TYPES(DEFINE)
#endif
