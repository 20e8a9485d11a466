// Floating point that WebAssembly has no instruction for: long double, half, remainders, and conversions of
// 128-bit integers. Each operation unpacks its operands to one form, works exactly, and rounds once, to even.
#include "libc.h"

typedef struct {
  int fraction_bits, exponent_bits;
} format;
static const format HALF = {10, 5}, BRAIN = {7, 8}, SINGLE = {23, 8}, DOUBLE = {52, 11}, QUAD = {112, 15};

enum { TOP = 126 };
typedef struct {
  enum { ZERO, FINITE, INFINITE, NOT_A_NUMBER } kind;
  int negative, exponent;
  // The value is mantissa times 2 to the exponent. Bit 0 is also set if any lower bit would be.
  u128 mantissa;
} real;
static const real invalid = {.kind = NOT_A_NUMBER};

static u128 shift_sticky(u128 n, int by) { return by > 127 ? n != 0 : n >> by | (n >> by << by != n); }

// finite returns a number with its leading bit at TOP.
static real finite(int negative, u128 mantissa, int exponent) {
  if (!mantissa) return (real){.kind = ZERO, .negative = negative};
  int shift = __builtin_clzg(mantissa) - (127 - TOP);
  return (real){FINITE, negative, exponent - shift, shift < 0 ? shift_sticky(mantissa, 1) : mantissa << shift};
}

static real unpack(u128 bits, format f) {
  int most = (1 << f.exponent_bits) - 1, exponent = bits >> f.fraction_bits & most, negative = bits >> (f.fraction_bits + f.exponent_bits) & 1;
  u128 one = (u128)1 << f.fraction_bits, fraction = bits & (one - 1);
  if (exponent == most) return (real){fraction ? NOT_A_NUMBER : INFINITE, negative, 0, fraction << (TOP - f.fraction_bits)};
  return finite(negative, exponent ? fraction | one : fraction, exponent + !exponent - most / 2 - f.fraction_bits);
}

static u128 pack(real x, format f) {
  int most = (1 << f.exponent_bits) - 1, exponent = x.exponent + TOP + most / 2, dropped = TOP - f.fraction_bits;
  u128 sign = (u128)x.negative << (f.fraction_bits + f.exponent_bits), infinity = (u128)most << f.fraction_bits;
  if (x.kind == ZERO) return sign;
  if (x.kind == NOT_A_NUMBER) return sign | infinity | (u128)1 << (f.fraction_bits - 1) | x.mantissa >> dropped;
  if (x.kind == INFINITE || exponent >= most) return sign | infinity;
  if (exponent < 1) dropped += 1 - exponent, exponent = 1;
  // Two bits more decide the rounding. The leading bit, and any carry, add to the exponent.
  u128 n = shift_sticky(x.mantissa, dropped - 2);
  return sign | (((u128)(exponent - 1) << f.fraction_bits) + ((n + 1 + (n >> 2 & 1)) >> 2));
}

static int compare_magnitudes(real a, real b) {
  if (a.kind != b.kind) return a.kind < b.kind ? -1 : 1;
  if (a.exponent != b.exponent) return a.exponent < b.exponent ? -1 : 1;
  return (a.mantissa > b.mantissa) - (a.mantissa < b.mantissa);
}

static int compare(real a, real b, int unordered) {
  if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER) return unordered;
  if (a.kind == ZERO && b.kind == ZERO) return 0;
  return (a.negative ? -1 : 1) * (a.negative == b.negative ? compare_magnitudes(a, b) : 1);
}

static real add(real a, real b) {
  if (compare_magnitudes(a, b) < 0) return add(b, a);
  if (a.kind == INFINITE && b.kind == INFINITE && a.negative != b.negative) return invalid;
  if (a.kind == ZERO) a.negative &= b.negative;
  if (a.kind != FINITE || b.kind == ZERO) return a;
  u128 smaller = shift_sticky(b.mantissa, a.exponent - b.exponent), sum = a.negative == b.negative ? a.mantissa + smaller : a.mantissa - smaller;
  return finite(sum && a.negative, sum, a.exponent);
}

static real negate(real a) { return a.negative = !a.negative, a; }

static real multiply(real a, real b) {
  if (compare_magnitudes(a, b) < 0) return multiply(b, a);
  if (a.kind == NOT_A_NUMBER) return a;
  a.negative ^= b.negative;
  if (a.kind == INFINITE) return b.kind == ZERO ? invalid : a;
  u128 a0 = (uint64_t)a.mantissa, a1 = a.mantissa >> 64, b0 = (uint64_t)b.mantissa, b1 = b.mantissa >> 64;
  u128 low = a0 * b0, middle = a0 * b1 + a1 * b0 + (low >> 64);
  return finite(a.negative, (a1 * b1 + (middle >> 64)) | ((uint64_t)(middle | low) != 0), a.exponent + b.exponent + 128);
}

static real divide(real a, real b) {
  if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER) return a.kind == NOT_A_NUMBER ? a : b;
  if (a.kind == b.kind && a.kind != FINITE) return invalid;
  int negative = a.negative ^ b.negative;
  if (a.kind != b.kind) return (real){.kind = a.kind > b.kind ? INFINITE : ZERO, .negative = negative};
  enum { BITS = 118 };
  u128 quotient = 0, rest = a.mantissa;
  for (int i = 0; i < BITS; i++, rest <<= 1)
    if (quotient <<= 1, rest >= b.mantissa) rest -= b.mantissa, quotient |= 1;
  return finite(negative, quotient | (rest != 0), a.exponent - b.exponent - BITS + 1);
}

static real modulo(real a, real b) {
  if (a.kind >= INFINITE || b.kind == ZERO || b.kind == NOT_A_NUMBER) return invalid;
  if (compare_magnitudes(a, b) < 0) return a;
  for (u128 rest = a.mantissa;; rest <<= 1) {
    if (rest >= b.mantissa) rest -= b.mantissa;
    if (a.exponent-- == b.exponent) return finite(a.negative, rest, b.exponent);
  }
}

static real from_unsigned(u128 n) { return finite(0, n, 0); }
static real from_signed(i128 n) { return finite(n < 0, n < 0 ? -(u128)n : n, 0); }

// What does not fit the result is undefined.
static u128 to_integer(real x) {
  u128 n = x.exponent < -TOP ? 0 : x.exponent < 0 ? x.mantissa >> -x.exponent : x.mantissa << (x.exponent > 0);
  return x.negative ? -n : n;
}

#define BITS_OF(name, type, integer, form)                                         \
  static real from_##name(type x) { return unpack(__builtin_bit_cast(integer, x), form); } \
  static type to_##name(real x) { return __builtin_bit_cast(type, (integer)pack(x, form)); }
BITS_OF(hf, uint16_t, uint16_t, HALF)
BITS_OF(sf, float, uint32_t, SINGLE)
BITS_OF(df, double, uint64_t, DOUBLE)
BITS_OF(tf, long double, u128, QUAD)
static uint16_t to_bf(real x) { return pack(x, BRAIN); }

#define UNARY(result, name, to, from, type) result name(type a) { return to(from(a)); }
UNARY(float, __extendhfsf2, to_sf, from_hf, uint16_t)
UNARY(long double, __extendsftf2, to_tf, from_sf, float)
UNARY(long double, __extenddftf2, to_tf, from_df, double)
UNARY(uint16_t, __truncsfhf2, to_hf, from_sf, float)
UNARY(uint16_t, __truncdfhf2, to_hf, from_df, double)
UNARY(uint16_t, __trunctfhf2, to_hf, from_tf, long double)
UNARY(uint16_t, __truncsfbf2, to_bf, from_sf, float)
UNARY(uint16_t, __truncdfbf2, to_bf, from_df, double)
UNARY(float, __trunctfsf2, to_sf, from_tf, long double)
UNARY(double, __trunctfdf2, to_df, from_tf, long double)

#define CONVERSIONS(f, type, i, integer)                                       \
  UNARY(integer, __fix##f##i, to_integer, from_##f, type)                       \
  UNARY(unsigned integer, __fixuns##f##i, to_integer, from_##f, type)           \
  UNARY(type, __float##i##f, to_##f, from_signed, integer)                      \
  UNARY(type, __floatun##i##f, to_##f, from_unsigned, unsigned integer)
CONVERSIONS(tf, long double, si, int)
CONVERSIONS(tf, long double, di, long long)
CONVERSIONS(tf, long double, ti, __int128)
CONVERSIONS(df, double, ti, __int128)
CONVERSIONS(sf, float, ti, __int128)

#define BINARY(result, name, f, type, expression) \
  result name(type x, type y) {                   \
    real a = from_##f(x), b = from_##f(y);        \
    return expression;                            \
  }
BINARY(long double, __addtf3, tf, long double, to_tf(add(a, b)))
BINARY(long double, __subtf3, tf, long double, to_tf(add(a, negate(b))))
BINARY(long double, __multf3, tf, long double, to_tf(multiply(a, b)))
BINARY(long double, __divtf3, tf, long double, to_tf(divide(a, b)))
BINARY(long double, fmodl, tf, long double, to_tf(modulo(a, b)))
BINARY(double, fmod, df, double, to_df(modulo(a, b)))
BINARY(float, fmodf, sf, float, to_sf(modulo(a, b)))
BINARY(int, __unordtf2, tf, long double, a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER)
BINARY(int, __letf2, tf, long double, compare(a, b, 1))
BINARY(int, __getf2, tf, long double, compare(a, b, -1))
ALIAS(__eqtf2, __letf2);
ALIAS(__netf2, __letf2);
ALIAS(__lttf2, __letf2);
ALIAS(__gttf2, __getf2);
