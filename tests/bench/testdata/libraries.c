// Starts the library that a macro names. The status says whether that worked.
void *XML_ParserCreate(const char *encoding);
int FT_Init_FreeType(void **library);
int OPENSSL_init_crypto(unsigned long options, const void *settings);

// glibc has this only in an archive, which llvm-jitlink does not search.
int atexit(void (*handler)(void)) { return 0; }

int main(void) {
#if defined(EXPAT)
  return XML_ParserCreate(0) == 0;
#elif defined(FREETYPE)
  void *library;
  return FT_Init_FreeType(&library);
#else
  const unsigned long all_ciphers = 4, all_digests = 8;
  return !OPENSSL_init_crypto(all_ciphers | all_digests, 0);
#endif
}
