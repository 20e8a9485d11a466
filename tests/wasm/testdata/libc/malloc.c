// Each block holds its own number, so that any overlap shows.
#include "random.h"

enum { count = 500 };
static struct { unsigned char *data; size_t size; } blocks[count];
static void farewell(void) { puts("farewell"); }

int main(void) {
  int wrong = 0;
  atexit(farewell);
  for (int step = 0; step < 40000; step++) {
    int i = next() % count;
    size_t size = 1 + next() % (2 << next() % (step % 100 ? 9 : 20)), kept = 0, alignment = 16;
    unsigned char *data = blocks[i].data;
    for (size_t k = 0; k < blocks[i].size; k++) wrong += data[k] != (unsigned char)i;
    switch (next() % 4) {
    case 0: data = realloc(data, size), kept = size < blocks[i].size ? size : blocks[i].size; break;
    case 1: free(data), data = malloc(size); break;
    case 2: free(data), wrong += posix_memalign((void **)&data, alignment <<= next() % 8, size); break;
    case 3: free(data), data = calloc(size, 1), wrong += data[0] | data[size - 1];
    }
    for (size_t k = 0; k < kept; k++) wrong += data[k] != (unsigned char)i;
    wrong += (uintptr_t)data % alignment != 0;
    blocks[i].data = memset(data, i, blocks[i].size = size);
  }
#ifdef __wasm__
  wrong += __builtin_wasm_memory_size(0) > 160; // freed memory is used again
#endif
  printf("%d wrong; %d\n", wrong, !calloc((size_t)-1 / 2, 4));
}
