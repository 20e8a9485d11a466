// C++ that needs no header: tables of virtual functions, exceptions and templates.
namespace shapes {
struct Shape { virtual ~Shape(); virtual double area() const = 0; static inline int made = 0; };
struct Named { virtual const char *name() const { return "?"; } };
struct Square final : virtual Shape, Named { double side; double area() const override { return side * side; } };
template <class T, int N, template <class> class... More> struct Grid { T cells[N]; static constexpr T none = T(-1); };
enum class Wide : unsigned long long { last = ~0ull };
}
using shapes::Shape;
using namespace shapes;
void risky(int);
struct Guard { ~Guard() { risky(0); } };
Grid<long, 4> grid;
Wide wide;
double (Shape::*measure)() const = &Shape::area;
Shape *make() { static Guard once; Shape::made++; return new Square; }
double total(Shape **all, int n) noexcept(false) {
  Guard guard;
  auto one = [&](int i) { return dynamic_cast<Named *>(all[i]) ? (all[i]->*measure)() : all[i]->area(); };
  double sum = 0;
  try {
    for (int i = 0; i < n; i++) { risky(i); sum += one(i); }
  } catch (const Shape &) { throw 1; } catch (...) { return -1; }
  return sum;
}
