// The three streams.
#include "libc.h"

enum { END = -1 };
static FILE streams[] = {{0}, {1}, {2}};
FILE *const stdin = &streams[0], *const stdout = &streams[1], *const stderr = &streams[2];

long write(int fd, const void *data, size_t size) {
  return __host_write(fd, &(struct iovec){data, size}, 1, &size) ? -1 : (long)size;
}

size_t fwrite(const void *data, size_t size, size_t count, FILE *stream) {
  size_t total = size * count, done = 0;
  for (long n; done < total && (n = write(stream->fd, (const char *)data + done, total - done)) > 0;) done += n;
  return size ? done / size : 0;
}

int fputs(const char *s, FILE *stream) { return !*s || fwrite(s, strlen(s), 1, stream) ? 0 : END; }
int fputc(int c, FILE *stream) { return fwrite(&(char){c}, 1, 1, stream) ? (unsigned char)c : END; }
ALIAS(putc, fputc);
int putchar(int c) { return fputc(c, stdout); }
int puts(const char *s) { return fputs(s, stdout) == END ? END : putchar('\n'); }
int fflush(FILE *stream) { return 0; }

int getchar(void) {
  static unsigned char buffer[1024];
  static size_t next, filled;
  if (next == filled) {
    next = filled = 0;
    if (__host_read(0, &(struct iovec){buffer, sizeof buffer}, 1, &filled) || !filled) return END;
  }
  return buffer[next++];
}
