// Prints a hash of what each intrinsic makes of random lanes, many of which are at the limits of their type.
#include <arm_acle.h>
#include <arm_neon.h>
#include <stdio.h>
#include <string.h>

static unsigned char input[64][64];
static uint64_t hash;

static void mix(const void *result, size_t size) {
  for (size_t n = 0; n < size; n++) hash = hash * 1000003 + ((const unsigned char *)result)[n];
}

static void each(const char *name, void (*test)(const void *, const void *)) {
  hash = 0;
  for (int n = 0; n < 64 * 64; n += 7) test(input[n / 64], input[n % 64]);
  printf("%s %lx\n", name, hash);
}

#define CHECK(name, T, expression)                                                                 \
  static void name##_test(const void *p, const void *q) {                                          \
    T x, y;                                                                                        \
    memcpy(&x, p, sizeof x), memcpy(&y, q, sizeof y);                                              \
    __auto_type result = expression;                                                               \
    mix(&result, sizeof result);                                                                   \
  }                                                                                                \
  __attribute__((section("checks"), used)) static const struct check name##_check = {#name, name##_test};

struct check { const char *name; void (*test)(const void *, const void *); };
extern const struct check __start_checks[], __stop_checks[];

#define ONE(f, T) CHECK(f##_, T, f(x))
#define TWO(f, T) CHECK(f##_, T, f(x, y))
#define BY3(f, T) CHECK(f##_, T, f(x, 3))
#define INSERT(f, T) CHECK(f##_, T, f(x, y, 3))

// These apply a form to the intrinsics of one operation: v, its name, q for 128 bits, and the type of a lane.
#define SIZES(form, op, suffix, t, T, bits, half, whole) \
  form(v##op##suffix##_##t##bits, T##bits##x##half##_t) form(v##op##q##suffix##_##t##bits, T##bits##x##whole##_t)
#define NARROW(form, op, suffix, t, T) \
  SIZES(form, op, suffix, t, T, 8, 8, 16) SIZES(form, op, suffix, t, T, 16, 4, 8) SIZES(form, op, suffix, t, T, 32, 2, 4)
#define SIGNED(form, op) NARROW(form, op, , s, int)
#define BOTH(form, op) SIGNED(form, op) NARROW(form, op, , u, uint)
#define ALL(form, op) BOTH(form, op) SIZES(form, op, , s, int, 64, 1, 2) SIZES(form, op, , u, uint, 64, 1, 2)
#define FLOATS(form, op) SIZES(form, op, , f, float, 32, 2, 4) form(v##op##q_f64, float64x2_t)
#define WIDE(form, op, t, T) form(op##_##t##16, T##16x8_t) form(op##_##t##32, T##32x4_t) form(op##_##t##64, T##64x2_t)
#define HALVES(form, op, t, T) form(op##_##t##8, T##8x8_t) form(op##_##t##16, T##16x4_t) form(op##_##t##32, T##32x2_t)

BOTH(TWO, max) BOTH(TWO, min) BOTH(TWO, abd) BOTH(TWO, hadd) BOTH(TWO, rhadd) BOTH(TWO, hsub) BOTH(TWO, padd) BOTH(TWO, pmax) BOTH(TWO, pmin)
ALL(TWO, qadd) ALL(TWO, qsub) ALL(TWO, shl) ALL(TWO, rshl) ALL(TWO, qshl) ALL(TWO, qrshl)
BOTH(ONE, addv) BOTH(ONE, maxv) BOTH(ONE, minv) BOTH(ONE, addlv) BOTH(ONE, paddl) BOTH(ONE, clz)
SIGNED(ONE, abs) SIGNED(ONE, qabs) SIGNED(ONE, qneg) SIGNED(ONE, cls)
SIZES(TWO, qdmulh, , s, int, 16, 4, 8) SIZES(TWO, qrdmulh, , s, int, 32, 2, 4) TWO(vqdmulhs_s32, int32_t) TWO(vqaddb_s8, int8_t) TWO(vshld_u64, uint64_t)
NARROW(INSERT, sli, _n, u, uint) NARROW(INSERT, sri, _n, u, uint) NARROW(BY3, rshr, _n, s, int)
HALVES(TWO, vmull, s, int) HALVES(TWO, vmull, u, uint) HALVES(TWO, vabdl, u, uint)
WIDE(ONE, vqmovn, s, int) WIDE(ONE, vqmovn, u, uint) WIDE(ONE, vqmovun, s, int) WIDE(BY3, vrshrn_n, u, uint)
WIDE(BY3, vqshrn_n, s, int) WIDE(BY3, vqshrn_n, u, uint) WIDE(BY3, vqshrun_n, s, int)
WIDE(BY3, vqrshrn_n, s, int) WIDE(BY3, vqrshrn_n, u, uint) WIDE(BY3, vqrshrun_n, s, int)
TWO(vpaddq_u64, uint64x2_t) ONE(vaddvq_u64, uint64x2_t) ONE(vcntq_u8, uint8x16_t) ONE(vrbit_u8, uint8x8_t)

// Which NaN comes out may differ, so these get numbers.
#define NUMBERS(v) __builtin_convertvector((__typeof__(v == v))v >> 3, __typeof__(v)) / 7
#define REAL(f, T) CHECK(f##_, T, f(NUMBERS(x)))
#define REALS(f, T) CHECK(f##_, T, f(NUMBERS(x), NUMBERS(y)))
FLOATS(REALS, max) FLOATS(REALS, min) FLOATS(REALS, maxnm) FLOATS(REALS, minnm) FLOATS(REALS, abd) FLOATS(REALS, recps) FLOATS(REALS, rsqrts)
FLOATS(REALS, padd) FLOATS(REALS, pmax) FLOATS(REALS, pmin) FLOATS(REAL, addv) FLOATS(REAL, maxv) FLOATS(REAL, minv)
FLOATS(REAL, recpe) FLOATS(REAL, rsqrte) FLOATS(REAL, rndn)
ONE(vcvtq_s32_f32, float32x4_t) ONE(vcvt_u32_f32, float32x2_t) ONE(vcvtnq_s32_f32, float32x4_t) ONE(vcvtaq_s64_f64, float64x2_t)

CHECK(tbl1, uint8x16_t, vqtbl1q_u8(x, y >> 3)) CHECK(tbl1_half, uint8x8_t, vtbl1_u8(x, y >> 4))
CHECK(tbl2, uint8x16x2_t, vqtbl2q_u8(x, y.val[0] >> 2)) CHECK(tbl3, uint8x16x3_t, vqtbl3_u8(x, vget_low_u8(y.val[0] >> 2)))
CHECK(tbl4, uint8x16x4_t, vqtbl4q_u8(x, y.val[0] >> 1))

#define MEMORY(load, store, T) CHECK(load##_, T, load(p)) CHECK(store##_, T, (store((void *)&y, x), y))
MEMORY(vld2q_u8, vst2q_u8, uint8x16x2_t) MEMORY(vld3q_u16, vst3q_u16, uint16x8x3_t) MEMORY(vld4q_u32, vst4q_u32, uint32x4x4_t)
MEMORY(vld2_u32, vst2_u32, uint32x2x2_t) MEMORY(vld3_u8, vst3_u8, uint8x8x3_t) MEMORY(vld4_u16, vst4_u16, uint16x4x4_t)
MEMORY(vld1q_u8_x2, vst1q_u8_x2, uint8x16x2_t) MEMORY(vld1_u16_x3, vst1_u16_x3, uint16x4x3_t) MEMORY(vld1q_u64_x4, vst1q_u64_x4, uint64x2x4_t)

TWO(__crc32b, uint32_t) TWO(__crc32h, uint32_t) TWO(__crc32w, uint32_t) TWO(__crc32d, uint64_t)
TWO(__crc32cb, uint32_t) TWO(__crc32ch, uint32_t) TWO(__crc32cw, uint32_t) TWO(__crc32cd, uint64_t)

int main(void) {
  static const unsigned char limits[] = {0, 0, 0xff, 0xff, 0x7f, 0x80, 3, 0xfd};
  uint64_t state = 1;
  for (int n = 0; n < 64 * 64; n++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    input[n / 64][n % 64] = n / 64 % 2 ? limits[state >> 61] : state >> 56;
  }
  for (const struct check *c = __start_checks; c < __stop_checks; c++) each(c->name, c->test);
}
