// The functions of math.h that are one instruction, or nearly.
#define SIMPLE(name)                                  \
  double name(double x) { return __builtin_##name(x); } \
  float name##f(float x) { return __builtin_##name##f(x); }
SIMPLE(sqrt)
SIMPLE(fabs)
SIMPLE(floor)
SIMPLE(ceil)
SIMPLE(trunc)
SIMPLE(rint)

// Adding just under a half is exact enough: only a tie reaches the next integer.
double round(double x) { return trunc(x + __builtin_copysign(0x1.fffffffffffffp-2, x)); }
float roundf(float x) { return round(x); }

double fmin(double a, double b) { return a != a ? b : b != b ? a : __builtin_wasm_min_f64(a, b); }
double fmax(double a, double b) { return a != a ? b : b != b ? a : __builtin_wasm_max_f64(a, b); }
float fminf(float a, float b) { return fmin(a, b); }
float fmaxf(float a, float b) { return fmax(a, b); }
