int add(int a, int b) { return a + b; }

int add_short(int a, int b) { return a + b; }

typedef int (*adder)(int, int);

int repeat(adder f, int n) {
  int sum = 0;
  while (n--) sum = f(sum, 1);
  return sum;
}
