#include "random.h"

int main(void) {
  const double special[] = {0, -0.0, 0.5, 1.5, 2.5, 9.5, 0.05, 999999.5, 1e-5, 0.0001, 123456789, 1e308, 5e-324, 1 / 0.0, -1 / 0.0, __builtin_nan("")};
  for (int i = 0; i < 6000; i++) {
    char format[32] = "%", text[40];
    for (const char *flag = "-+ #0"; *flag; flag++)
      if (next() % 4 == 0) strcat(format, (char[]){*flag, 0});
    strcat(format, "*.*");
    int width = next() % 40 - 15, precision = next() % 24 - 6;
    uint64_t bits = lumpy();
    double x = next() % 3 ? (int32_t)bits / 1024.0 : special[next() % 16];
    if (next() % 4 == 0 && bits << 1 >> 53 != 0x7ff) memcpy(&x, &bits, 8);
    if (i % 2) {
      strcat(format, (char[]){"fFeEgGaA"[next() % 8], 0});
      if (x == 999999.5 && strchr(format, '#')) continue; // glibc drops the zeros that # should keep
      printf("%s %d\n", format, printf(format, width, precision, x));
      continue;
    }
    const char *size = (const char *[]){"", "h", "hh", "ll", "j"}[next() % 5];
    strcat(strcat(format, size), (char[]){"diuoxX"[next() % 6], 0});
    int n = *size == 'l' || *size == 'j' ? snprintf(text, 20, format, width, precision, bits) : snprintf(text, 20, format, width, precision, (int)bits);
    printf("%s [%s] %d\n", format, text, n);
  }
  printf("[%5s] [%-5s] [%.2s] [%3c] 100%% %zu %Lg %.400f\n", "ab", "ab", "abc", 'x', sizeof(int), 1.25L, 1e-300);
  printf("%.30Lf %Le %.25Lg %Lg\n", 1 + 0x1p-60L, 0x1p-16000L, 0x1.8p+16000L, -0.0L);
  char padded[8] = "xxxxxxx";
  printf("%s %d %zu %lld\n", strncpy(padded, "ab", 4), padded[3] + padded[4], strnlen("abc", 2), atoll("+9000000000"));
  printf("%d %d %d %d\n", strcmp("a", "b") < 0, strncmp("ab", "ac", 1), memcmp("\xff", "a", 1) > 0, atoi(" -42x"));
  printf("%s %s %s %d\n", strstr("haystack", "st"), strrchr("a/b/c", '/'), strdup(strchr("a/b/c", '/')), !memchr("abc", 'c', 2));
}
