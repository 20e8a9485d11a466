// Runs its cold paths: throws from loops, cleanups, rethrows, and unlikely branches.
#include <cstdio>
#include <stdexcept>

struct Noisy {
  const char *name;
  int id;
  ~Noisy() { std::printf("~%s %d\n", name, id); }
};

struct Code {
  int value, line;
};

[[gnu::cold, gnu::noinline]] void complain(const char *what, long a, long b) { std::printf("%s: %ld %ld\n", what, a, b); }

[[gnu::noinline]] int checked(int n) {
  if (n % 7 == 6) {
    Noisy local{"thrower", n};
    complain("seventh", n, n * 3L);
    throw Code{n, __LINE__};
  }
  if (n % 11 == 10) [[unlikely]] {
    std::printf("about to fail at %d\n", n);
    throw std::out_of_range("eleventh");
  }
  return n * n;
}

// Small enough to be inlined under a handler after its cleanup has been outlined.
int guarded(int n) {
  Noisy a{"a", n};
  int first = checked(n);
  Noisy b{"b", first};
  return first + checked(n + 1);
}

struct CatchesWhileUnwinding {
  int n;
  ~CatchesWhileUnwinding() {
    try {
      checked(6);
    } catch (const Code &c) {
      std::printf("inner %d during %d\n", c.value, n);
    }
  }
};

long sum(int from, int to) {
  long total = 0, worst = 0;
  for (int n = from; n < to; n++) {
    try {
      total += guarded(n);
    } catch (...) {
      worst = total > worst ? total : worst;
      total -= n;
    }
    if (total % 5 == 0) [[unlikely]] {
      long spread = 0;
      for (int k = 0; k < n; k++) spread += k * total % 13;
      complain("round", spread, worst);
      total += spread + 1;
    }
  }
  return total + worst;
}

int relay(int n) {
  CatchesWhileUnwinding c{n};
  try {
    return guarded(n);
  } catch (Code &code) {
    code.value += 100;
    complain("relaying", code.value, n);
    throw;
  }
}

int main(int argc, char **) {
  std::printf("%ld\n", sum(argc, 30));
  for (int n = 4; n < 12; n++) {
    try {
      std::printf("%d %d\n", guarded(n), relay(n + 1));
    } catch (const std::logic_error &e) {
      std::printf("logic %s\n", e.what());
    } catch (const Code &c) {
      std::printf("code %d\n", c.value);
    }
  }
}
