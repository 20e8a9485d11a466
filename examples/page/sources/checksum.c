#include <stdio.h>
#include <stdlib.h>

// A hot loop, and a path that hardly ever runs.
unsigned checksum(const unsigned char *data, int size) {
  if (size < 0) {
    fprintf(stderr, "bad size %d\n", size);
    fprintf(stderr, "for the data at %p\n", data);
    fflush(stderr);
    abort();
  }
  unsigned sum = 1;
  for (int i = 0; i < size; i++) {
    if (data[i] == 0)
      sum = sum % 65521;
    else
      sum += data[i] * 31;
  }
  return sum;
}
