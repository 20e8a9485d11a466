// Complex multiplication and division, with the rules of C's annex G for infinities.

// unit returns 1 for an infinity and 0 for anything else, with its sign.
static double unit(double x) { return __builtin_copysign(__builtin_isinf(x) ? 1 : 0, x); }
static double or_zero(double x) { return x == x ? x : __builtin_copysign(0, x); }
static int has_infinity(double a, double b) { return __builtin_isinf(a) || __builtin_isinf(b); }

_Complex double __muldc3(double a, double b, double c, double d) {
  double x = a * c - b * d, y = a * d + b * c;
  int left = has_infinity(a, b), right = has_infinity(c, d);
  if (x == x || y == y || !(left || right || has_infinity(a * c, b * d) || has_infinity(a * d, b * c))) return __builtin_complex(x, y);
  a = left ? unit(a) : or_zero(a), b = left ? unit(b) : or_zero(b);
  c = right ? unit(c) : or_zero(c), d = right ? unit(d) : or_zero(d);
  return __builtin_complex(__builtin_inf() * (a * c - b * d), __builtin_inf() * (a * d + b * c));
}

_Complex double __divdc3(double a, double b, double c, double d) {
  // A power of two brings the divisor near 1, so that its square neither overflows nor underflows.
  unsigned long long larger = __builtin_bit_cast(unsigned long long, __builtin_fabs(c) > __builtin_fabs(d) ? c : d) >> 52 & 0x7ff;
  double scale = larger == 0x7ff ? 1 : __builtin_bit_cast(double, (larger == 0x7fe ? 1 : 0x7fe - larger) << 52);
  c *= scale, d *= scale;
  double norm = c * c + d * d, x = (a * c + b * d) / norm * scale, y = (b * c - a * d) / norm * scale;
  if (x == x || y == y) return __builtin_complex(x, y);
  if (norm == 0 && (a == a || b == b)) scale = __builtin_copysign(__builtin_inf(), c), x = a, y = b;
  else if (has_infinity(a, b) && __builtin_isfinite(norm)) scale = __builtin_inf(), x = unit(a) * c + unit(b) * d, y = unit(b) * c - unit(a) * d;
  else if (has_infinity(c, d) && __builtin_isfinite(a) && __builtin_isfinite(b)) scale = 0, x = a * unit(c) + b * unit(d), y = b * unit(c) - a * unit(d);
  return __builtin_complex(scale * x, scale * y);
}

_Complex float __mulsc3(float a, float b, float c, float d) { return __muldc3(a, b, c, d); }
_Complex float __divsc3(float a, float b, float c, float d) { return __divdc3(a, b, c, d); }
