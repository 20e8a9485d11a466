void print(const char *text);

static char digits[16];

void print_number(unsigned number) {
  char *first = digits + sizeof digits - 1;
  do *--first = "0123456789abcdef"[number % 16];
  while (number /= 16);
  print(first);
}
