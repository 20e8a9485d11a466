// Once the library's code is inlined, no block here needs the heap.
#include <cstdio>
#include <memory>
#include <numeric>
#include <vector>

[[gnu::noinline]] void show(int n) { std::printf("%d\n", n); }

int main(int argc, char **) {
  std::vector<int> squares(64);
  for (int i = 0; i < 64; i++) squares[i] = i * i * argc;
  show(std::accumulate(squares.begin(), squares.end(), 0));

  std::vector<int> few{1, 2, 3, argc};
  show(few[argc] + few.size());

  auto counts = std::make_unique<int[]>(16);
  counts[argc] = 5;
  show(counts[1] + counts[2]);
}
