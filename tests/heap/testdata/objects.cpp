// Each function has one allocation. Those named moved_* must lose it, and those named kept_* must not.
#include <cstdio>
#include <memory>
#include <new>
#include <vector>

#define CASE extern "C" __attribute__((noinline)) long
#define OPAQUE static __attribute__((noinline))

OPAQUE void fill(long *p, long n, long seed) { for (long i = 0; i < n; i++) p[i] = seed * 31 + i; }
OPAQUE long sum(const long *p, long n) { long s = 0; for (long i = 0; i < n; i++) s = s * 3 + p[i]; return s; }
OPAQUE void mayThrow(long n) { if (n % 3 == 1) throw n; }
static volatile long eight = 8;

struct Guard {
  long n;
  ~Guard() { std::printf("guard %ld\n", n); }
};

CASE moved_unique_ptr(long n) {
  auto p = std::make_unique<long[]>(8);
  fill(p.get(), eight - 2, n);
  mayThrow(n);
  return sum(p.get(), eight);
}

// The allocation is an invoke, with a cleanup on its unwind edge.
CASE moved_vector_under_guard(long n) {
  Guard guard{n};
  std::vector<long> v(8, n);
  fill(v.data(), eight - 3, n);
  mayThrow(n);
  return sum(v.data(), eight);
}

struct alignas(128) Line { long words[16]; };

CASE moved_over_aligned(long n) {
  auto p = std::make_unique<Line>();
  fill(p->words, eight, n);
  return sum(p->words, 2 * eight);
}

CASE moved_nothrow(long n) {
  long *p = new (std::nothrow) long[8];
  if (!p) return -1;
  fill(p, eight, n);
  long s = sum(p, eight);
  delete[] p;
  return s;
}

// A program may replace these functions and count the calls that it makes by name.
CASE kept_called_by_name(long n) {
  auto p = static_cast<long *>(::operator new(64));
  fill(p, eight, n);
  long s = sum(p, eight);
  ::operator delete(p);
  return s;
}

CASE kept_thrown(long n) {
  long *p = new long[8];
  fill(p, eight, n);
  if (n & 1) throw p;
  long s = sum(p, eight);
  delete[] p;
  return s;
}

int main() {
  long (*volatile cases[])(long) = {moved_unique_ptr, moved_vector_under_guard, moved_over_aligned,
                                    moved_nothrow,    kept_called_by_name,      kept_thrown};
  for (auto run : cases)
    for (long n = 0; n < 6; n++) try {
        std::printf("%ld\n", run(n));
      } catch (long thrown) {
        std::printf("threw %ld\n", thrown);
      } catch (long *block) {
        std::printf("threw %ld\n", sum(block, 8));
        delete[] block;
      }
}
