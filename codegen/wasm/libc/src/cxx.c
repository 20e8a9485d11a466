// What a C++ compiler calls by itself, under its mangled names.
#include "libc.h"

#define NEW(name, parameters, allocation)          \
  void *name parameters {                          \
    void *data = allocation;                       \
    return data ? data : (__out_of_memory(), NULL); \
  }
NEW(_Znwm, (size_t size), malloc(size))
NEW(_ZnwmSt11align_val_t, (size_t size, size_t alignment), aligned_alloc(alignment, size))
ALIAS(_Znam, _Znwm);
ALIAS(_ZnamSt11align_val_t, _ZnwmSt11align_val_t);

const char _ZSt7nothrow = 0;
void *_ZnwmRKSt9nothrow_t(size_t size, const void *nothrow) { return malloc(size); }
ALIAS(_ZnamRKSt9nothrow_t, _ZnwmRKSt9nothrow_t);

void _ZdlPv(void *data) { free(data); }
void _ZdlPvm(void *data, size_t size) { free(data); }
void _ZdlPvmSt11align_val_t(void *data, size_t size, size_t alignment) { free(data); }
ALIAS(_ZdaPv, _ZdlPv);
ALIAS(_ZdaPvm, _ZdlPvm);
ALIAS(_ZdlPvSt11align_val_t, _ZdlPvm);
ALIAS(_ZdaPvSt11align_val_t, _ZdlPvm);
ALIAS(_ZdlPvRKSt9nothrow_t, _ZdlPvm);
ALIAS(_ZdaPvRKSt9nothrow_t, _ZdlPvm);
ALIAS(_ZdaPvmSt11align_val_t, _ZdlPvmSt11align_val_t);

// There is one thread, so the guard of a static local is only a flag.
int __cxa_guard_acquire(char *guard) { return !*guard; }
void __cxa_guard_release(char *guard) { *guard = 1; }

void _ZSt9terminatev(void) { abort(); }
ALIAS(__cxa_pure_virtual, _ZSt9terminatev);
