// A program to step through. The test finds its lines by the comments at their ends.
#include <stdio.h>

namespace shapes {
enum class Colour { red = -1, green = 200 };
struct Base {
  int id = 7;
  virtual int sides() const { return 0; }
};
struct Square : virtual Base {
  static const int corners = 4;
  double side = 1.5;
  unsigned low : 3 = 5;
  int high : 9 = -17;
  Colour colour = Colour::green;
  int sides() const override {
    return corners; // method
  }
};
long made = 41;
} // namespace shapes

struct Big { long a[4]; };
union Word { int whole; char bytes[4]; };
thread_local int perThread = 12;

static long sum(Big big, int n, const char *name) {
  static int calls = 3;
  alignas(64) long total = 0; // first
  for (int i = 0; i < n; i++) {
    if (i == 1)
      continue; // continue
    long total_so_far = total;
    {
      int n = 100 + i;
      total = total_so_far + big.a[i] + n; // inner
    }
  }
  return total + calls + name[0];
}

int main(int argc, char **) {
  shapes::Square square; // start
  Word word = {0x616263};
  int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  char sized[argc + 2];
  sized[0] = 'x', sized[1] = 'y', sized[2] = 'z';
  long result = sum(Big{{10, 20, 30, 40}}, square.sides(), sized);
  printf("%ld\n", result + shapes::made + perThread + word.bytes[3] + grid[0][0]); // print
}
