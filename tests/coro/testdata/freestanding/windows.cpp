// What a program for Windows needs beyond msvcrt.dll, when Microsoft's libraries are not installed.
int main(int, char **);

extern "C" {
void *malloc(__SIZE_TYPE__);
void free(void *);
void exit(int);
void abort();

int _fltused;
void *typeInfoTable asm("??_7type_info@@6B@");  // types are matched by name
void start() { exit(main(1, nullptr)); }
void __std_terminate() { abort(); }
[[gnu::naked]] void __chkstk() { asm("ret"); }  // Wine commits the whole stack
}

void *operator new(__SIZE_TYPE__ size) { return malloc(size); }
void operator delete(void *p) noexcept { free(p); }
void operator delete(void *p, __SIZE_TYPE__) noexcept { free(p); }
