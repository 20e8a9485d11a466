extern "C" int printf(const char *, ...);
extern int constructed;
void escape(void *);

struct Shape {
  virtual ~Shape() {}
  virtual int area() const = 0;
};

template <int Side> struct Square : Shape {
  int area() const override { return Side * Side; }
};

inline int once = ++constructed;

inline int next() {
  static int calls;
  enum Step { one = 1 } step = one;
  return calls += step;
}

Shape *make();
const char *other();
