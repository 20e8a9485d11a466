#pragma once

[[gnu::noinline]] static void fill(void *p, unsigned n, unsigned seed) {
  for (unsigned i = 0; i < n; i++) static_cast<unsigned char *>(p)[i] = (seed = seed * 1103515245u + 12345u) >> 16;
}
[[gnu::noinline]] static unsigned digest(const void *p, unsigned n) {
  unsigned h = 2166136261u;
  for (unsigned i = 0; i < n; i++) h = (h ^ static_cast<const unsigned char *>(p)[i]) * 16777619u;
  return h;
}
