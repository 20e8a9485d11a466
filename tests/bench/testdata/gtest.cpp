// GoogleTest as one module; with WITH_MOCK, also GoogleMock and the tests of its actions.
#include "src/gtest-all.cc"
#ifdef WITH_MOCK
#include "src/gmock-all.cc"
#include "test/gmock-nice-strict_test.cc"
#endif
