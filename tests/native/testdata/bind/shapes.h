// One of each shape of declaration that bindings must get right.
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ANSWER 42
#define MINUS_ONE (-1)
#define ALL_BITS (~0U)
#define WRAPPED (0ULL - 2)
#define MIXED (-1 < 1U)
#define OCTAL 017
#define LETTER '\n'
#define NARROWED ((signed char)0x1ff)
#define LARGEST (INT_MAX - 1)
#define WIDE UINT64_C(0x8000000000000000)
#define PACK(major, minor) ((major) << 8 | (minor))
#define PACKED PACK(2, ANSWER)
#define CHOSEN (PACKED > 5 ? GREEN : 7 / 2)
#define RATIO (1.0f / 4)
#define QUOTE(x) #x
#define TEXT(x) QUOTE(x)
#define GREETING "a\x41\0" TEXT(ANSWER)
#define POINTS_SIZE (2 * sizeof(double))
#define NOT_A_CONSTANT shapes_add(1, 2)
#define GONE 1
#undef GONE

enum colour { RED, GREEN = 5, BLUE = -2 };
typedef struct { float x; double y; } point;
typedef struct node { struct node *next; char name[5]; enum colour colour; int64_t big; } node;
struct flags { unsigned a : 3; int b : 7; bool c : 1; char after; uint64_t d : 40; };
union number { float f; double d; };
struct tagged { int kind; union { int i; const char *s; }; };
struct __attribute__((packed)) wire { char tag; int32_t value; int16_t more; };
struct buffer { size_t length; char data[]; };
struct large { long a[3][2]; };
struct spaced { char a; _Alignas(16) int b; long double c; };
typedef struct handle handle;
typedef double (*measure)(point p, int scale);
struct table { int (*apply)(int); };

extern int shapes_counter;
extern const char shapes_version[];

int shapes_add(int a, int b);
int shapes_short_add(int a, int b);
long shapes_seven(long a, long b, long c, long d, long e, long f, long g);
int64_t shapes_narrow(signed char type, unsigned short range, bool func);
float shapes_scale(float x, int n, double y, float z);
double shapes_short_scale(int n, double x);
long shapes_round(double x);
bool shapes_is_null(const void *p);
point shapes_swap(point p);
union number shapes_double(union number n);
struct flags shapes_next_flags(struct flags f);
void shapes_fill_flags(struct flags *f);
struct large shapes_turn(struct large l);
node *shapes_list(void);
void shapes_fill(struct tagged *t, struct wire *w, struct spaced *s);
struct buffer *shapes_buffer(void);
handle *shapes_open(void);
int shapes_read(handle *h);
double shapes_measure(measure m);
int shapes_each(int (*visit)(int n, void *context), void *context);
const struct table *shapes_table(void);
int shapes_sum(int count, ...);
int shapes_fail(int code);
long double shapes_extended(long double x);
int shapes_renamed(void) __asm__("shapes_renamed_v2");
#define VERSIONED(name) __##name##_3
#define shapes_aliased VERSIONED(shapes_aliased)
int shapes_aliased(void);
int shapes_missing(void);
static inline int shapes_inline(void) { return 1; }
