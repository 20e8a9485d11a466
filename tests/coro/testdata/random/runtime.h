// What random coroutines call. It is compiled apart, so that the optimiser knows nothing of it.
#pragma once
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
#ifdef __SIZEOF_INT128__
typedef unsigned __int128 u128;
#else
typedef u64 u128;
#endif
typedef u32 u32x4 __attribute__((vector_size(16)));
#define NOESCAPE __attribute__((noescape))

extern "C" {
u64 mix(u64) noexcept;  // adds to the run's hash, and returns it
u64 risky(u64);         // mix, but sometimes throws an int
void fill(void *, u64 size) noexcept;
void sum(const void *, u64 size) noexcept;
void fill_noescape(NOESCAPE void *, u64 size) noexcept;
void sum_noescape(NOESCAPE const void *, u64 size) noexcept;
void check_aligned(const void *, u64 align) noexcept;
void check_same(const void *, const void *) noexcept;
// poke reads and changes every watched object. So does every suspend.
void watch(void *, u64 size) noexcept;
void unwatch(void *) noexcept;
void poke() noexcept;
void *frame_new(u64 size) noexcept;
void frame_delete(void *) noexcept;
// choose returns a number below n, or -1 once the run has gone on long enough.
int choose(int n) noexcept;
// pause_here stands for a suspend, and returns whether to resume.
bool pause_here() noexcept;

// A case runs one coroutine until it ends or pause_here says to destroy it.
struct Case {
  const char *name;
  void (*run)();
};
extern const Case cases[];
}
