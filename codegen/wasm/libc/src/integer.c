// Arithmetic on 128 bits, which LLVM's code, and so wasi-libc, expects of the compiler's own library.
#include "libc.h"

static u128 join(uint64_t high, uint64_t low) { return (u128)high << 64 | low; }

u128 __ashlti3(u128 a, int n) {
  uint64_t high = a >> 64, low = a;
  return n >= 64 ? join(low << (n - 64), 0) : join(high << n | low >> 1 >> (63 - n), low << n);
}

u128 __lshrti3(u128 a, int n) {
  uint64_t high = a >> 64, low = a;
  return n >= 64 ? join(0, high >> (n - 64)) : join(high >> n, low >> n | high << 1 << (63 - n));
}

i128 __ashrti3(i128 a, int n) { return a < 0 ? ~__lshrti3(~a, n) : __lshrti3(a, n); }

u128 __multi3(u128 a, u128 b) {
  uint64_t a0 = (uint32_t)a, a1 = (uint64_t)a >> 32, b0 = (uint32_t)b, b1 = (uint64_t)b >> 32;
  uint64_t middle = a1 * b0 + (a0 * b0 >> 32), carry = (a0 * b1 + (uint32_t)middle) >> 32;
  uint64_t high = a1 * b1 + (middle >> 32) + carry + (uint64_t)(a >> 64) * (uint64_t)b + (uint64_t)a * (uint64_t)(b >> 64);
  return join(high, (uint64_t)a * (uint64_t)b);
}

// divide_digit divides a number of three 32-bit digits by one of two whose top bit is set, if the quotient has
// one digit. The estimate from the top digits is at most 2 too large (Knuth, volume 2, 4.3.1, algorithm D).
static inline uint32_t divide_digit(uint64_t *rest, uint32_t next, uint64_t divisor) {
  uint64_t top = divisor >> 32, digit = *rest / top, spare = *rest - digit * top;
  while (spare >> 32 == 0 && (digit >> 32 || digit * (uint32_t)divisor > (spare << 32 | next))) digit--, spare += top;
  *rest = (*rest << 32 | next) - digit * divisor;
  return digit;
}

// divide_word divides high:low, if the quotient has 64 bits. It leaves the remainder in high.
static uint64_t divide_word(uint64_t *high, uint64_t low, uint64_t divisor) {
  int shift = __builtin_clzll(divisor);
  uint64_t rest = *high << shift | low >> 1 >> (63 - shift);
  low <<= shift, divisor <<= shift;
  uint64_t first = divide_digit(&rest, low >> 32, divisor), second = divide_digit(&rest, low, divisor);
  *high = rest >> shift;
  return first << 32 | second;
}

u128 __udivmodti4(u128 a, u128 b, u128 *remainder) {
  uint64_t high = a >> 64, divisor = b, upper = 0, lower;
  if (b >> 64) {
    // The top 64 bits of b give the quotient, or one more (Warren, Hacker's Delight, 9-5).
    int shift = __builtin_clzll(b >> 64);
    high >>= 1;
    lower = divide_word(&high, a >> 1, b << shift >> 64) >> (63 - shift);
    lower -= lower != 0;
    if ((a -= lower * b) >= b) lower++, a -= b;
  } else {
    if (high >= divisor) upper = high / divisor, high -= upper * divisor;
    lower = divide_word(&high, a, divisor);
    a = high;
  }
  if (remainder) *remainder = a;
  return join(upper, lower);
}

static u128 magnitude(i128 a) { return a < 0 ? -(u128)a : a; }

u128 __udivti3(u128 a, u128 b) { return __udivmodti4(a, b, NULL); }
u128 __umodti3(u128 a, u128 b) { return __udivmodti4(a, b, &a), a; }

i128 __divti3(i128 a, i128 b) {
  u128 quotient = __udivti3(magnitude(a), magnitude(b));
  return (a ^ b) < 0 ? -quotient : quotient;
}

i128 __modti3(i128 a, i128 b) {
  u128 remainder = __umodti3(magnitude(a), magnitude(b));
  return a < 0 ? -remainder : remainder;
}
