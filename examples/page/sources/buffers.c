#include <stdlib.h>

struct point { double x, y; };
struct point *latest;

// The table never leaves the function.
int lookup(unsigned key) {
  int *table = malloc(16 * sizeof *table);
  for (int i = 0; i < 16; i++) table[i] = i * i;
  int found = table[key % 16];
  free(table);
  return found;
}

// The address of a field outlives the call.
double *place(double x, double y) {
  struct point *p = malloc(sizeof *p);
  p->x = x;
  p->y = y;
  return &p->y;
}

void remember(double x) {
  latest = calloc(1, sizeof *latest);
  latest->x = x;
}
