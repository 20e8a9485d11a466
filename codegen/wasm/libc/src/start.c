// The entry point of a command.
#include "libc.h"

void __wasm_call_ctors(void);
int __main_void(void);

void _start(void) {
  __wasm_call_ctors();
  exit(__main_void());
}
