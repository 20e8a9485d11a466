// The printf family, with every conversion of C but %n and wide characters. A long double is printed as the nearest double.
#include "libc.h"

// A sink is a buffer. One with a stream is emptied into that when it is full.
typedef struct {
  char *buffer;
  size_t size, used, total;
  FILE *stream;
  int failed;
} sink;

static void flush(sink *s) {
  s->failed |= s->used && !fwrite(s->buffer, s->used, 1, s->stream);
  s->used = 0;
}

static void put(sink *s, char c) {
  if (s->used == s->size && s->stream) flush(s);
  if (s->used < s->size) s->buffer[s->used++] = c;
  s->total++;
}

static void repeat(sink *s, char c, int count) {
  while (count-- > 0) put(s, c);
}

static void put_text(sink *s, const char *text, int size) {
  while (size-- > 0) put(s, *text++);
}

typedef struct {
  char left, zeros, alternate, sign, conversion;
  int width, precision; // -1 if there is none
} spec;

// begin writes what precedes a body of some size: spaces, the sign and the base, and zeros. It returns the spaces that follow.
static int begin(sink *s, spec *f, char sign, const char *base, int size) {
  int padding = f->width - size - !!sign - (int)strlen(base);
  if (!f->left && !f->zeros) repeat(s, ' ', padding);
  if (sign) put(s, sign);
  put_text(s, base, strlen(base));
  if (!f->left && f->zeros) repeat(s, '0', padding);
  return f->left ? padding : 0;
}

static void put_padded(sink *s, spec *f, char sign, const char *text, int size) {
  f->zeros = 0;
  int after = begin(s, f, sign, "", size);
  put_text(s, text, size);
  repeat(s, ' ', after);
}

static char digit(unsigned n, spec *f) { return n < 10 ? '0' + n : ('A' + n - 10) | (f->conversion & 32); }

// spell writes a number backwards from end, and returns its start. Zero has no digits.
static char *spell(char *end, uint64_t n, unsigned base, spec *f) {
  for (; n; n /= base) *--end = digit(n % base, f);
  return end;
}

static void put_integer(sink *s, spec *f, char sign, uint64_t n) {
  char buffer[24], c = f->conversion;
  unsigned base = c == 'o' ? 8 : c == 'p' || (c | 32) == 'x' ? 16 : 10;
  char *text = spell(buffer + sizeof buffer, n, base, f);
  int size = buffer + sizeof buffer - text, zeros = (f->precision < 0 ? 1 : f->precision) - size;
  if (zeros <= 0) zeros = f->alternate && base == 8;
  if (f->precision >= 0) f->zeros = 0;
  int after = begin(s, f, sign, base == 16 && n && (f->alternate || c == 'p') ? c == 'X' ? "0X" : "0x" : "", zeros + size);
  repeat(s, '0', zeros);
  put_text(s, text, size);
  repeat(s, ' ', after);
}

// A number is 0.DIGITS times the base to the power of point. A double has at most 767 significant decimal digits.
typedef struct {
  char digits[800];
  int count, point;
} number;

// to_decimal is exact: it multiplies the mantissa by 2 or by 5 once for each power of 2, in base one billion.
static void to_decimal(number *d, uint64_t mantissa, int exponent) {
  enum { BILLION = 1000000000 };
  uint32_t limbs[88];
  int count = 0;
  for (; mantissa; mantissa /= BILLION) limbs[count++] = mantissa % BILLION;
  for (int left = exponent < 0 ? -exponent : exponent; left > 0;) {
    uint64_t factor = 1, carry = 0;
    for (; left > 0 && factor < BILLION / 5; left--) factor *= exponent < 0 ? 5 : 2;
    for (int i = 0; i < count; i++, carry /= BILLION) limbs[i] = (carry += limbs[i] * factor) % BILLION;
    if (carry) limbs[count++] = carry;
  }
  for (d->count = 0; count--;)
    for (uint32_t unit = BILLION / 10; unit; unit /= 10)
      if (d->count || limbs[count] >= unit) d->digits[d->count++] = limbs[count] / unit % 10;
  d->point = d->count ? d->count + (exponent < 0 ? exponent : 0) : 1;
}

// round_to keeps some digits, rounds ties to even, and drops the zeros at the end.
static void round_to(number *d, int kept, int base) {
  while (d->count && !d->digits[d->count - 1]) d->count--;
  if (kept >= d->count) return;
  int next = kept < 0 ? 0 : d->digits[kept], is_odd = kept > 0 && d->digits[kept - 1] & 1;
  int up = next > base / 2 || (next == base / 2 && (d->count > kept + 1 || is_odd));
  for (d->count = kept < 0 ? 0 : kept; d->count && d->digits[d->count - 1] == (up ? base - 1 : 0);) d->count--;
  if (up && d->count) d->digits[d->count - 1]++;
  else if (up) d->digits[d->count++] = 1, d->point++;
}

static void put_float(sink *s, spec *f, double x) {
  uint64_t bits;
  copy(&bits, &x, sizeof x);
  char sign = bits >> 63 ? '-' : f->sign, style = f->conversion | 32, lower = f->conversion & 32;
  uint64_t mantissa = bits << 12 >> 12;
  int exponent = bits >> 52 & 0x7ff, places = f->precision < 0 ? 6 : f->precision;
  if (exponent == 0x7ff) return put_padded(s, f, sign, mantissa ? lower ? "nan" : "NAN" : lower ? "inf" : "INF", 3);
  if (exponent) mantissa |= 1ull << 52;
  exponent = mantissa ? exponent + !exponent - 1023 : 0;

  number d;
  if (style == 'a') {
    for (d.count = 0, d.point = 1; d.count < 14; d.count++) d.digits[d.count] = mantissa >> (52 - 4 * d.count) & 15;
    round_to(&d, f->precision < 0 ? 14 : 1 + places, 16);
    if (f->precision < 0) places = d.count - !!d.count;
  } else {
    to_decimal(&d, mantissa, exponent - 52);
    if (style == 'g') places -= !!places;
    round_to(&d, places + (style == 'f' ? d.point : 1), 10);
    exponent = d.point - 1;
    if (style == 'g' && exponent >= -4 && exponent <= places) style = 'f', places -= exponent;
    if (style != 'f') d.point = 1;
    if ((f->conversion | 32) == 'g' && !f->alternate && places > d.count - d.point) places = d.count > d.point ? d.count - d.point : 0;
  }
  char buffer[8], *end = buffer + sizeof buffer, *suffix = end;
  if (style != 'f') {
    for (suffix = spell(end, exponent < 0 ? -exponent : exponent, 10, f); end - suffix < (style == 'a' ? 1 : 2);) *--suffix = '0';
    *--suffix = exponent < 0 ? '-' : '+';
    *--suffix = (style == 'a' ? 'P' : 'E') | lower;
  }
  int whole = d.point > 0 ? d.point : 1, has_point = places || f->alternate;
  int after = begin(s, f, sign, style != 'a' ? "" : lower ? "0x" : "0X", whole + has_point + places + (end - suffix));
  for (int i = d.point - whole; i < d.point + places; i++) {
    put(s, digit(i >= 0 && i < d.count ? d.digits[i] : 0, f));
    if (i == d.point - 1 && has_point) put(s, '.');
  }
  put_text(s, suffix, end - suffix);
  repeat(s, ' ', after);
}

static int read_count(const char **p, va_list *args) {
  if (**p == '*') return ++*p, va_arg(*args, int);
  int n = 0;
  while (**p >= '0' && **p <= '9') n = 10 * n + (*(*p)++ - '0');
  return n;
}

static const char *put_conversion(sink *s, const char *p, va_list *args) {
  spec f = {.precision = -1};
  for (;; p++)
    if (*p == '-') f.left = 1;
    else if (*p == '0') f.zeros = 1;
    else if (*p == '#') f.alternate = 1;
    else if (*p == '+' || *p == ' ') f.sign = f.sign == '+' ? '+' : *p;
    else if (*p != '\'') break;
  if ((f.width = read_count(&p, args)) < 0) f.left = 1, f.width = -f.width;
  if (*p == '.') p++, f.precision = read_count(&p, args);
  int bits = 32;
  for (; *p == 'h' || *p == 'l' || *p == 'j' || *p == 'z' || *p == 't' || *p == 'L'; p++)
    bits = *p == 'h' ? bits / 2 : *p == 'j' || *p == 'L' || p[-1] == 'l' ? 64 : bits;

  switch (f.conversion = *p) {
  case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': case 'p': {
    uint64_t high = (bits == 64 ? va_arg(*args, uint64_t) : va_arg(*args, unsigned)) << (64 - bits);
    int is_signed = *p == 'd' || *p == 'i', is_negative = is_signed && high >> 63;
    put_integer(s, &f, is_negative ? '-' : is_signed ? f.sign : 0, (is_negative ? -high : high) >> (64 - bits));
    break;
  }
  case 'f': case 'F': case 'e': case 'E': case 'g': case 'G': case 'a': case 'A':
    put_float(s, &f, p[-1] == 'L' ? (double)va_arg(*args, long double) : va_arg(*args, double));
    break;
  case 's': {
    const char *text = va_arg(*args, const char *);
    text = text ? text : "(null)";
    put_padded(s, &f, 0, text, strnlen(text, f.precision < 0 ? -1 : f.precision));
    break;
  }
  case 'c':
    put_padded(s, &f, 0, &(char){va_arg(*args, int)}, 1);
    break;
  case '%':
    put(s, '%');
    break;
  default:
    s->failed = 1;
    return "";
  }
  return p + 1;
}

static int format_into(sink *s, const char *format, va_list args) {
  while (*format)
    if (*format == '%') format = put_conversion(s, format + 1, &args);
    else put(s, *format++);
  if (s->stream) flush(s);
  return s->failed ? -1 : (int)s->total;
}

int vfprintf(FILE *stream, const char *format, va_list args) {
  char buffer[512];
  return format_into(&(sink){.buffer = buffer, .size = sizeof buffer, .stream = stream}, format, args);
}

int vsnprintf(char *buffer, size_t size, const char *format, va_list args) {
  sink s = {.buffer = buffer, .size = size - !!size};
  int total = format_into(&s, format, args);
  if (size) buffer[s.used] = 0;
  return total;
}

int vprintf(const char *format, va_list args) { return vfprintf(stdout, format, args); }
int vsprintf(char *buffer, const char *format, va_list args) { return vsnprintf(buffer, -1, format, args); }

#define VARIADIC(call)      \
  {                         \
    va_list args;           \
    va_start(args, format); \
    return call;            \
  }
int printf(const char *format, ...) VARIADIC(vprintf(format, args))
int fprintf(FILE *stream, const char *format, ...) VARIADIC(vfprintf(stream, format, args))
int sprintf(char *buffer, const char *format, ...) VARIADIC(vsprintf(buffer, format, args))
int snprintf(char *buffer, size_t size, const char *format, ...) VARIADIC(vsnprintf(buffer, size, format, args))
