#include <complex.h>
#include <math.h>

#include "random.h"

#ifdef __x86_64__
typedef __float128 quad;
#else
typedef long double quad;
#endif
typedef unsigned __int128 u128;

static u128 wide(void) {
  u128 high = lumpy();
  return high << 64 | lumpy();
}
static void show(u128 n) { printf("%llx:%llx ", (unsigned long long)(n >> 64), (unsigned long long)n); }
static void show_quad(quad x) { show(x == x ? __builtin_bit_cast(u128, x) : 1); }
static void show_double(double x) { printf("%a ", x == x ? x : 1); }

static quad any_quad(void) {
  u128 bits = wide();
  if (next() % 2) bits = (bits & ~((u128)0x7fff << 112)) | (u128)(0x3fff - 60 + next() % 120) << 112;
  return __builtin_bit_cast(quad, bits);
}

int main(void) {
  for (int i = 0; i < 4000; i++) {
    u128 a = wide(), b = wide();
    b += !b + 2 * (b == -1);
    show(a / b), show(a % b), show((__int128)a / (__int128)b), show((__int128)a % (__int128)b);
    quad x = any_quad(), y = next() % 8 ? any_quad() : -x;
    show_quad(x + y), show_quad(x - y), show_quad(x * y), show_quad(x / y), show_quad(a), show_quad((__int128)a), show_quad((double)x);
    show_double((float)x), show_double(a), show_double((float)(__int128)a), show_double(fmod(x, y)), show_double(round(x));
    show_double(roundf(x)), show_double(fmodf(x, y)), show_double(__builtin_powi(1.5, i % 40 - 20)), show_double(fmin(x, y) + 0.0);
    show_quad((int)a), show_quad((unsigned)a), show_quad((long long)a), show_quad((unsigned long long)a), show_quad((float)x);
    if (x > 0 && x < 2e9) show((int)x), show((unsigned long long)x), show((u128)(float)x);
    if (x > -1e30 && x < 1e30) show((__int128)x), show((__int128)(double)x);
    printf("%d%d%d%d\n", x < y, x >= y, x == y, x != y);
  }
  const double parts[] = {0, 2, -0.5, INFINITY, NAN};
  for (int i = 0; i < 625; i++) {
    double complex a = __builtin_complex(parts[i % 5], parts[i / 5 % 5]), b = __builtin_complex(parts[i / 25 % 5], parts[i / 125]);
    double complex results[] = {a * b, a / b};
    for (int k = 0; k < 2; k++) printf("%.12g %.12g ", fabs(creal(results[k])), fabs(cimag(results[k])));
    puts("");
  }
}
