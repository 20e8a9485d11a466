// The fuzzers' seeds. For TARGET in x86_64-linux-gnu, aarch64-linux-gnu and arm-linux-gnueabihf:
//   clang++ --target=TARGET -O1 -fPIC -fno-ident -c seed.cpp -o ARCH.o
// and then: ar rcsD seed.a x86_64.o
extern int outside(int);
thread_local int counter = 1;
__attribute__((noinline)) inline int shared(int n) { return outside(n) + counter; }
int initialised = outside(2);
extern "C" int entry() {
  try {
    return shared(initialised);
  } catch (...) {
    return 0;
  }
}
