#include "shapes.h"

int constructed;
static const char *name = "shapes";
static void *volatile sink;

void escape(void *p) { sink = p; }
const char *other() { return name; }

Shape *make() {
  Square<3> local;
  escape(&local);
  escape(&name);
  next();
  return new Square<4>;
}
