// What the files of the library share. They include no other header than the compiler's own.
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

typedef unsigned __int128 u128;
typedef __int128 i128;

#define ALIAS(name, target) extern __typeof__(target) name __attribute__((alias(#target)))
#define WASI(name) __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name)))

struct iovec {
  const void *data;
  size_t size;
};
WASI(fd_write) int __host_write(int fd, const struct iovec *pieces, size_t count, size_t *written);
WASI(fd_read) int __host_read(int fd, const struct iovec *pieces, size_t count, size_t *read);
WASI(proc_exit) _Noreturn void __host_exit(int status);
WASI(args_sizes_get) int __host_args_sizes(size_t *count, size_t *bytes);
WASI(args_get) int __host_args(char **argv, char *text);

// A stream is its file descriptor. Nothing stays in a buffer between calls, so a trap loses no output.
typedef struct {
  int fd;
} FILE;
extern FILE *const stdout, *const stderr;

void *malloc(size_t size);
void *aligned_alloc(size_t alignment, size_t size);
void free(void *block);
size_t strlen(const char *s);
size_t strnlen(const char *s, size_t most);
int memcmp(const void *a, const void *b, size_t size);
size_t fwrite(const void *data, size_t size, size_t count, FILE *stream);
int fputs(const char *s, FILE *stream);
int fprintf(FILE *stream, const char *format, ...);
_Noreturn void exit(int status);
_Noreturn void abort(void);
_Noreturn void __out_of_memory(void);

// These become memory.copy and memory.fill.
#define copy __builtin_memmove
#define fill __builtin_memset
