// The allocator: free blocks are merged with their neighbours, and kept in lists by size, four to a
// power of two. A bitmap finds the first list whose blocks all fit, so each call takes constant
// time (Masmano and others, "TLSF: a New Dynamic Memory Allocator for Real-Time Systems", 2004).
#include "libc.h"

enum { ALIGN = 16, PAGE = 1 << 16, HEADER = 8, USED = 1, LISTS = 128, LARGEST = 0x7ff00000 };

typedef struct block {
  size_t before; // the size of the block before this one, or 0 if there is none
  size_t size;   // with the header, and with USED
  struct block *next, *previous; // of a free block; a used one's data starts here
} block;

static block *lists[LISTS];
static uint32_t occupied[LISTS / 32];
// end is the header of size 0 that closes the newest stretch of memory.
static block *end;
extern char __heap_base[], __heap_end[];

static size_t size_of(block *b) { return b->size & ~USED; }
static block *at(void *base, ptrdiff_t offset) { return (block *)((uintptr_t)base + offset); }
static size_t round_up(size_t n, size_t to) { return (n + to - 1) & -to; }

static unsigned list_of(size_t size) {
  unsigned log = 31 - __builtin_clz(size);
  return 4 * log + (size >> (log - 2) & 3);
}

static void resize(block *b, size_t size, size_t used) {
  b->size = size | used;
  at(b, size)->before = size;
}

static void unlist(block *b) {
  unsigned list = list_of(b->size);
  if (b->next) b->next->previous = b->previous;
  if (b->previous) b->previous->next = b->next;
  else if (!(lists[list] = b->next)) occupied[list / 32] &= ~(1u << list % 32);
}

static void release(block *b) {
  size_t size = size_of(b);
  block *after = at(b, size), *before = at(b, -b->before);
  if (!(after->size & USED)) unlist(after), size += after->size;
  if (b->before && !(before->size & USED)) unlist(before), size += before->size, b = before;
  resize(b, size, 0);
  unsigned list = list_of(size);
  b->previous = NULL;
  if ((b->next = lists[list])) b->next->previous = b;
  lists[list] = b;
  occupied[list / 32] |= 1u << list % 32;
}

// trim marks a block as used, and frees what it has beyond size.
static void *trim(block *b, size_t size) {
  size_t spare = size_of(b) - size;
  resize(b, size, USED);
  if (spare) {
    at(b, size)->size = spare;
    release(at(b, size));
  }
  return at(b, HEADER);
}

// add gives the heap the memory from start to limit, both multiples of ALIGN.
static void add(uintptr_t start, uintptr_t limit) {
  block *b = end;
  if ((uintptr_t)end + HEADER != start) (b = at((void *)start, HEADER))->before = 0;
  end = at((void *)limit, -HEADER);
  end->size = USED;
  b->size = (uintptr_t)end - (uintptr_t)b;
  release(b);
}

// Running out is a trap: address 0 is valid memory, so a program that ignored a null would go on wrongly.
static void grow(size_t size) {
  size_t needed = size / PAGE + 2, pages = __builtin_wasm_memory_size(0) / 8, old = -1;
  if (!end && __heap_end - __heap_base >= 4 * ALIGN) return add((uintptr_t)__heap_base, (uintptr_t)__heap_end);
  // Growing is slow in some hosts, so it goes by eighths, up to 4 MiB.
  if ((pages = pages < 64 ? pages : 64) > needed) old = __builtin_wasm_memory_grow(0, pages);
  if (old == (size_t)-1) old = __builtin_wasm_memory_grow(0, pages = needed);
  if (old == (size_t)-1 || old + pages >= PAGE - 16) __out_of_memory();
  add(old * PAGE, (old + pages) * PAGE);
}

void *malloc(size_t wanted) {
  if (wanted > LARGEST) return NULL;
  size_t size = round_up(wanted + HEADER, ALIGN);
  for (;;) {
    unsigned list = list_of(size);
    block *b = lists[list];
    if (!b || b->size < size) {
      uint32_t larger = occupied[list / 32] & -2u << list % 32;
      for (list /= 32; !larger && ++list < LISTS / 32;) larger = occupied[list];
      b = larger ? lists[32 * list + __builtin_ctz(larger)] : NULL;
    }
    if (b) return unlist(b), trim(b, size);
    grow(size);
  }
}

void free(void *data) {
  if (data) release(at(data, -HEADER));
}

void *calloc(size_t count, size_t size) {
  void *data = __builtin_mul_overflow(count, size, &size) ? NULL : malloc(size);
  return data ? fill(data, 0, size) : NULL;
}

void *realloc(void *data, size_t wanted) {
  if (!data || wanted > LARGEST) return malloc(wanted);
  block *b = at(data, -HEADER), *after = at(b, size_of(b));
  size_t size = round_up(wanted + HEADER, ALIGN), old = size_of(b);
  if (!(after->size & USED) && old + after->size >= size) unlist(after), b->size += after->size;
  if (size_of(b) >= size) return trim(b, size);
  void *moved = copy(malloc(wanted), data, old - HEADER);
  release(b);
  return moved;
}

void *aligned_alloc(size_t alignment, size_t wanted) {
  if (alignment <= ALIGN) return malloc(wanted);
  char *data = wanted > LARGEST ? NULL : malloc(wanted + alignment);
  if (!data) return NULL;
  size_t skipped = -(uintptr_t)data & (alignment - 1);
  block *first = at(data, -HEADER), *b = at(first, skipped);
  if (skipped) {
    resize(b, size_of(first) - skipped, USED);
    first->size = skipped;
    release(first);
  }
  return trim(b, round_up(wanted + HEADER, ALIGN));
}

int posix_memalign(void **result, size_t alignment, size_t size) {
  enum { INVALID = 28, NO_MEMORY = 48 };
  if (alignment < sizeof(void *) || alignment & (alignment - 1)) return INVALID;
  void *data = aligned_alloc(alignment, size);
  return data ? (*result = data, 0) : NO_MEMORY;
}
