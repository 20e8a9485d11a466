#include "shapes.h"

static const char *name = "main";

int main() {
  Square<3> local;
  escape(&local);
  escape(&name);
  Shape *made = make();
  printf("%d %d %d %s %s\n", local.area() + made->area(), constructed, next(), name, other());
  delete made;
}
