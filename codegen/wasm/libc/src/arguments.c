// Calls a main that takes arguments. A compiler names one that takes none __main_void.
#include "libc.h"

int __main_argc_argv(int argc, char **argv);

int __main_void(void) {
  size_t count = 0, bytes = 0;
  __host_args_sizes(&count, &bytes);
  char **argv = malloc((count + 1) * sizeof *argv + bytes);
  __host_args(argv, (char *)(argv + count + 1));
  argv[count] = NULL;
  return __main_argc_argv(count, argv);
}
