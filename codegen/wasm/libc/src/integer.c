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

u128 __udivmodti4(u128 a, u128 b, u128 *remainder) {
  u128 quotient = 0;
  if (!b) __builtin_trap();
  if (!((a | b) >> 64)) quotient = (uint64_t)a / (uint64_t)b, a = (uint64_t)a % (uint64_t)b;
  if (a >= b) {
    int shift = __builtin_clzg(b) - __builtin_clzg(a);
    for (b <<= shift; shift-- >= 0; b >>= 1)
      if (quotient <<= 1, a >= b) a -= b, quotient |= 1;
  }
  if (remainder) *remainder = a;
  return quotient;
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
