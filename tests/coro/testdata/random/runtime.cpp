// Runs each case with several seeds, destroyed at each suspend in turn, and prints a hash of all
// that it did. With an argument, frames are aligned to 16 bytes and no more, and are overwritten
// when freed. LLVM's lowering, which gives the reference, survives neither.
#include "runtime.h"

// No header is included, so that any target can compile this.
extern "C" {
int printf(const char *, ...);
int fflush(void *);
void exit(int);
}

namespace {
struct Block {
  u8 *start;
  u64 size;
  bool freed;
};
struct Blocks {
  Block items[8192];
  int count;
  Block *begin() { return items; }
  Block *end() { return items + count; }
};
constexpr u64 guard = 64;
constexpr u8 unusedByte = 0xa5, freedByte = 0xdd;
constexpr int mostPauses = 24, seeds = 3;

u64 state, skew;
int fuel, pauses;
const char *running;
Blocks watched, frames;
alignas(64) u8 arena[1 << 23];
u64 arenaUsed;

void require(bool ok, const char *problem) {
  if (ok) return;
  printf("%s: %s\n", running, problem);
  exit(0);  // the output tells
}

void add(Blocks &blocks, void *start, u64 size) {
  require(blocks.count < 8192, "too many blocks");
  blocks.items[blocks.count++] = {static_cast<u8 *>(start), size, false};
}

bool all(const u8 *p, u64 size, u8 byte) {
  while (size && *p == byte) p++, size--;
  return size == 0;
}

// Whatever a coroutine wrongly left on the stack is lost.
[[gnu::noinline]] void scrubStack() {
  u8 junk[16384];
  __builtin_memset(junk, 0x5c, sizeof junk);
  asm volatile("" : : "r"(junk) : "memory");
}

void checkFrames() {
  for (Block &f : frames) {
    require(f.freed, "a frame leaked");
    require(all(f.start - guard, guard, unusedByte) && all(f.start + f.size, guard, unusedByte), "a write outside a frame");
    require(!skew || all(f.start, f.size, freedByte), "a write to a freed frame");
  }
  frames.count = watched.count = arenaUsed = 0;
}
}  // namespace

u64 mix(u64 v) noexcept {
  state = (state ^ v) * 6364136223846793005u + 1442695040888963407u;
  return state ^= state >> 29;
}
u64 risky(u64 v) {
  if (mix(v) % 7 == 0) throw int(state >> 40);
  return state;
}
void fill(void *p, u64 size) noexcept {
  u64 seed = mix(size);
  for (u64 i = 0; i < size; i++) static_cast<u8 *>(p)[i] = u8(seed >> i % 57) + i;
}
void sum(const void *p, u64 size) noexcept {
  for (u64 i = 0; i < size; i++) mix(static_cast<const u8 *>(p)[i]);
}
void fill_noescape(NOESCAPE void *p, u64 size) noexcept { fill(p, size); }
void sum_noescape(NOESCAPE const void *p, u64 size) noexcept { sum(p, size); }
void check_aligned(const void *p, u64 align) noexcept { require(u64(p) % align == 0, "an object is misaligned"); }
void check_same(const void *p, const void *q) noexcept { require(p == q, "an object moved"); }
void watch(void *p, u64 size) noexcept { add(watched, p, size); }
void unwatch(void *p) noexcept {
  int kept = 0;
  for (Block &b : watched)
    if (b.start != p) watched.items[kept++] = b;
  watched.count = kept;
}
void poke() noexcept {
  for (Block &b : watched) {
    sum(b.start, b.size);
    fill(b.start, b.size);
  }
}
void *frame_new(u64 size) noexcept {
  u64 whole = (size + 3 * guard + 63) / 64 * 64;
  require(arenaUsed + whole <= sizeof arena, "too many frames");
  u8 *start = static_cast<u8 *>(__builtin_memset(arena + arenaUsed, unusedByte, whole)) + guard + skew;
  arenaUsed += whole;
  add(frames, start, size);
  return start;
}
void frame_delete(void *p) noexcept {
  for (Block &f : frames) {
    if (f.start != p || f.freed) continue;
    f.freed = true;
    if (skew) __builtin_memset(p, freedByte, f.size);
    return;
  }
  require(false, "a bad free");
}
int choose(int n) noexcept { return fuel-- > 0 ? (mix(n) >> 8) % n : -1; }
bool pause_here() noexcept {
  scrubStack();
  poke();
  return pauses-- > 0;
}

int main(int argc, char **) {
  for (const Case *c = cases; c->name; c++) {
    running = c->name;
    u64 hash = 0;
    for (int seed = 0; seed < seeds; seed++) {
      skew = argc > 1 ? 16 * (seed + 1) : 0;
      for (int stop = 0; stop <= mostPauses; stop++) {
        state = seed, fuel = 60, pauses = stop;
        c->run();
        checkFrames();
        hash = hash * 31 + state;
        if (pauses >= 0) break;  // it ran to its end
      }
    }
    printf("%s %08x%08x\n", c->name, u32(hash >> 32), u32(hash));
    fflush(nullptr);
  }
}
