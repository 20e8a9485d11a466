#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t next(void) {
  static uint64_t state = 88172645463325252u;
  state ^= state << 13, state ^= state >> 7;
  return state ^= state << 17;
}

// Long runs of equal bits reach the rare paths of arithmetic.
static uint64_t lumpy(void) {
  uint64_t n = next();
  switch (next() % 5) {
  case 0: return n >> next() % 64;
  case 1: return n << next() % 64;
  case 2: return ~(n >> next() % 64);
  case 3: return -(n & 1);
  }
  return n;
}
