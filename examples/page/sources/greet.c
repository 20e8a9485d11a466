// A program with no C library. It takes what it needs from libtiny.a.
void print(const char *text);
void print_number(unsigned number);
void leave(int status);

static const char *const words[] = {"mortise", " and ", "tenon "};
unsigned joints = 1;

void _start(void) {
  for (int i = 0; i < 3; i++) print(words[i]);
  print_number(joints++);
  print("\n");
  leave(0);
}
