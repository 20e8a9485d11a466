// Compiled by clang 8 with -O0 -g into llvm8.bc, and by clang 6 and then opt 7 into llvm7.bc; llvm6.bc is from clang 6 alone.
struct Big { long a[5]; }; enum E { A = -3, B = 5 };
struct Big make(struct Big b); int var(int, ...); extern struct Big *get(void); struct Big g; int table[3][4];
int f(struct Big *p, int n, enum E e) { struct Big b = make(*p); int x; int vla[n]; vla[0]=1;
 __asm__ volatile("movl %1, %0" : "=m"(x) : "r"(n), "m"(p->a[1]));
 __atomic_fetch_add(&x, 1, 5); __atomic_compare_exchange_n(&x,&n,2,0,5,5);
 return var(1, b, *p, g, p[2], *get()) + x + __builtin_object_size(p, 0) + vla[0]; }
