// Compiled twice, by two compilers. Each side checks what it gets from the other.
#include <stdarg.h>
#include <stdio.h>

struct Big { long long a; char b; double c[9]; };
struct Shape { virtual int sides() const { return 4; } };
inline int &calls() { static int n; return n; }
extern "C" __attribute__((weak)) int absent();

static struct Life {
  Life() { puts("start"); }
  ~Life() { puts("end"); }
} life;

#define DECLARE(side)                                                     \
  namespace side {                                                        \
  Big grow(Big, signed char, unsigned short);                             \
  __int128 wide(int, __int128);                                           \
  long double sum(int, ...);                                              \
  signed char narrow(int);                                                \
  extern int table[3], (*const pointer)(const Shape &);                   \
  void check();                                                           \
  }
DECLARE(SIDE)
DECLARE(OTHER)
#define TEXT(x) #x
#define NAME(x) TEXT(x)

namespace SIDE {
int table[3] = {1, 2, 3};
int (*const pointer)(const Shape &) = [](const Shape &s) { return s.sides(); };
Big grow(Big big, signed char s, unsigned short u) { return big.a += s, big.c[8] += u, big; }
__int128 wide(int n, __int128 x) { return x << n; }
signed char narrow(int n) { return n; }

long double sum(int first, ...) {
  va_list args;
  va_start(args, first);
  long double total = first + va_arg(args, int);
  total += va_arg(args, long double);
  total += va_arg(args, int);
  total += va_arg(args, long long);
  total += va_arg(args, Big).c[8];
  return total + va_arg(args, double);
}

void check() {
  calls()++;
  Big big{10, 'x', {[8] = 0.5}}, grown = OTHER::grow(big, -3, 60000);
  int wrong = (grown.a != 7) + (grown.c[8] != 60000.5) + (big.a != 10) + (OTHER::wide(70, 3) >> 69 != 6) + (OTHER::narrow(0x1ff) != -1);
  wrong += OTHER::sum(1, 2, 4.0L, 8, 1LL << 40, big, 0.25) != (1LL << 40) + 15.75L;
  wrong += (OTHER::table[2] != 3) + (OTHER::pointer(Shape()) != 4) + (absent != nullptr);
  printf("%s: %d wrong\n", NAME(SIDE), wrong);
}
}

#ifdef MAIN
int main() {
  SIDE::check();
  OTHER::check();
  printf("%d calls\n", calls());
}
#endif
