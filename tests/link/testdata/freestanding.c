/* A program with no C library. It is its own loader: it sets up thread-local storage, resolves
   indirect functions and runs initialisers. Its exit status is 42 if all is well. */
typedef unsigned long word;
struct segment {
#if __SIZEOF_POINTER__ == 8
  unsigned type, flags;
  word offset, address, physical, filled, size, align;
#else
  word type, offset, address, physical, filled, size, flags, align;
#endif
};
#define HIDDEN __attribute__((visibility("hidden")))
extern HIDDEN const char __ehdr_start[];
extern HIDDEN void (*const __init_array_start[])(void), (*const __init_array_end[])(void);
extern HIDDEN const word __rela_iplt_start[], __rela_iplt_end[];
int check(void);

static word system_call(word number, word a, word b) {
#if defined __x86_64__
  __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b) : "rcx", "r11", "memory");
  return number;
#elif defined __aarch64__
  register word x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1) : "memory");
  return x0;
#else
  register word r0 __asm__("r0") = a, r1 __asm__("r1") = b;
  __asm__ volatile("mov ip, r7; mov r7, %2; svc 0; mov r7, ip" : "+r"(r0) : "r"(r1), "r"(number) : "ip", "memory");
  return r0;
#endif
}

static char thread_area[8192] __attribute__((aligned(64)));

static void start_thread(void) {
  const struct segment *s = (const void *)(__ehdr_start + (sizeof(word) == 8 ? 64 : 52));
  while (s->type != 7) s++;
  char *pointer = thread_area + 4096;
#if defined __x86_64__
  volatile char *block = pointer - ((s->size + s->align - 1) & -s->align);
  *(char **)pointer = pointer;
  system_call(158, 0x1002, (word)pointer);
#elif defined __aarch64__
  volatile char *block = pointer + ((16 + s->align - 1) & -s->align);
  __asm__ volatile("msr tpidr_el0, %0" : : "r"(pointer));
#else
  volatile char *block = pointer + ((8 + s->align - 1) & -s->align);
  system_call(0xf0005, (word)pointer, 0);
#endif
  for (word i = 0; i < s->filled; i++) block[i] = ((const char *)s->address)[i];
}

#if defined __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void _start(void) {
  start_thread();
  for (const word *record = __rela_iplt_start; record < __rela_iplt_end; record += sizeof(word) == 8 ? 3 : 2) {
    word *slot = (word *)record[0];
    *slot = ((word(*)(void))(sizeof(word) == 8 ? record[2] : *slot))();
  }
  for (void (*const *f)(void) = __init_array_start; f < __init_array_end; f++) (*f)();
#if defined __x86_64__
  system_call(60, check(), 0);
#elif defined __aarch64__
  system_call(93, check(), 0);
#else
  system_call(1, check(), 0);
#endif
}

int elsewhere = 5;
__thread int shared_counter = 30;
int twice(int n) { return 2 * n; }
int tail_call(int n);
int bounce(int n) { return n ? tail_call(n - 1) : 7; }
void __aeabi_unwind_cpp_pr0(void) {}
void __aeabi_unwind_cpp_pr1(void) {}
