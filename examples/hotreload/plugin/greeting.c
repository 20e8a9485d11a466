#include <stdio.h>

const char *greeting(int tick) {
  static char text[64];
  snprintf(text, sizeof text, "hello, tick %d", tick);
  return text;
}
