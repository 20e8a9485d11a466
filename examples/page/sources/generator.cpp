#include "task.h"

// Values that cross a co_yield move from
// registers into the frame.
Generator<long> fibonacci(int count) {
  long a = 0, b = 1;
  for (int i = 0; i < count; i++) {
    co_yield a;
    long next = a + b;
    a = b;
    b = next;
  }
}

Generator<double> smooth(const double *samples, int count) {
  double window[4] = {};
  for (int i = 0; i < count; i++) {
    window[i % 4] = samples[i];
    co_yield (window[0] + window[1] + window[2] + window[3]) / 4;
  }
}
