#include "libc.h"

void *memmove(void *to, const void *from, size_t size) { return copy(to, from, size); }
ALIAS(memcpy, memmove);
void *memset(void *to, int byte, size_t size) { return fill(to, byte, size); }

int memcmp(const void *a, const void *b, size_t size) {
  for (const unsigned char *x = a, *y = b; size--; x++, y++)
    if (*x != *y) return *x - *y;
  return 0;
}
ALIAS(bcmp, memcmp);

void *memchr(const void *data, int byte, size_t size) {
  for (const char *p = data; size--; p++)
    if (*p == (char)byte) return (void *)p;
  return NULL;
}

size_t strnlen(const char *s, size_t most) {
  size_t n = 0;
  while (n < most && s[n]) n++;
  return n;
}
size_t strlen(const char *s) { return strnlen(s, -1); }

int strncmp(const char *a, const char *b, size_t most) {
  for (; most && *a && *a == *b; most--) a++, b++;
  return most ? (unsigned char)*a - (unsigned char)*b : 0;
}
int strcmp(const char *a, const char *b) { return strncmp(a, b, -1); }

char *strchr(const char *s, int c) {
  while (*s && *s != (char)c) s++;
  return *s == (char)c ? (char *)s : NULL;
}

char *strrchr(const char *s, int c) {
  for (size_t n = strlen(s) + 1; n--;)
    if (s[n] == (char)c) return (char *)s + n;
  return NULL;
}

char *strstr(const char *s, const char *part) {
  for (size_t n = strlen(part); strncmp(s, part, n); s++)
    if (!*s) return NULL;
  return (char *)s;
}

char *strcpy(char *to, const char *from) { return copy(to, from, strlen(from) + 1); }
char *stpcpy(char *to, const char *from) { return strcpy(to, from) + strlen(from); }
char *strcat(char *to, const char *from) { return strcpy(to + strlen(to), from), to; }
char *strdup(const char *s) { return strcpy(malloc(strlen(s) + 1), s); }

char *strncpy(char *to, const char *from, size_t size) {
  size_t n = strnlen(from, size);
  fill(to + n, 0, size - n);
  return copy(to, from, n);
}

long long atoll(const char *s) {
  while (*s == ' ' || (*s >= '\t' && *s <= '\r')) s++;
  unsigned long long n = 0;
  for (const char *p = s + (*s == '-' || *s == '+'); *p >= '0' && *p <= '9'; p++) n = 10 * n + (*p - '0');
  return *s == '-' ? -n : n;
}
int atoi(const char *s) { return atoll(s); }
int abs(int n) { return n < 0 ? -n : n; }
