#include <stdio.h>

static int checks;
__attribute__((destructor(101))) static void total(void) { printf("%d checks", checks); }

#define EXPECT(holds) (checks++, (holds) || printf("line %d: not %s\n", __LINE__, #holds))
#define APART __attribute__((noinline))
