#pragma once
#include <cstdio>

struct Noisy {
  const char *name;
  const Noisy *self = this;  // detects an object that moved or was overwritten
  explicit Noisy(const char *n) : name(n) { std::printf(" +%s", name); }
  Noisy(Noisy &&o) noexcept : name(o.name) { o.name = "moved"; }
  ~Noisy() { std::printf(self == this ? " -%s" : " CORRUPT(%s)", name); }
};
