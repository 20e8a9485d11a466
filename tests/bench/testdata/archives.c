// Does a small job with the library that a macro names, and prints the result.
#include <stdio.h>
#include <stdlib.h>

// glibc has these only in an archive, which llvm-jitlink does not search.
int atexit(void (*handler)(void)) { return 0; }
int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void)) { return 0; }

#if defined(NETTLE)
#include <nettle/nettle-meta.h>
int main(void) {
  for (const struct nettle_hash *const *hash = nettle_get_hashes(); *hash; hash++) {
    unsigned char digest[64];
    void *context = malloc((*hash)->context_size);
    (*hash)->init(context);
    (*hash)->update(context, 3, (const unsigned char *)"abc");
    (*hash)->digest(context, (*hash)->digest_size, digest);
    printf("%s %02x%02x\n", (*hash)->name, digest[0], digest[1]);
  }
  printf("%s\n", nettle_get_ciphers()[0]->name);
}
#elif defined(JPEG)
#include <jpeglib.h>
int main(void) {
  struct jpeg_error_mgr errors;
  struct jpeg_compress_struct c = {.err = jpeg_std_error(&errors)};
  unsigned char *out = 0, row[64], *rows = row;
  unsigned long size = 0;
  jpeg_create_compress(&c);
  jpeg_mem_dest(&c, &out, &size);
  c.image_width = c.image_height = sizeof row, c.input_components = 1, c.in_color_space = JCS_GRAYSCALE;
  jpeg_set_defaults(&c);
  for (jpeg_start_compress(&c, TRUE); c.next_scanline < c.image_height; jpeg_write_scanlines(&c, &rows, 1))
    for (unsigned x = 0; x < sizeof row; x++) row[x] = x * c.next_scanline;
  jpeg_finish_compress(&c);
  printf("%lu\n", size);
}
#elif defined(X11)
#include <X11/Xlib.h>
#include <X11/Xresource.h>
int main(void) {
  char *type;
  XrmValue value;
  XrmInitialize();
  XrmGetResource(XrmGetStringDatabase("app*colour: blue"), "app.window.colour", "App.Window.Colour", &type, &value);
  printf("%s %lx\n", value.addr, XStringToKeysym("Escape"));
}
#elif defined(GNUTLS)
#include <gnutls/crypto.h>
int main(void) {
  unsigned char digest[32];
  gnutls_priority_t priorities;
  gnutls_hash_fast(GNUTLS_DIG_SHA256, "abc", 3, digest);
  printf("%02x%02x %d\n", digest[0], digest[1], gnutls_priority_init(&priorities, "NORMAL", 0));
}
#elif defined(GSL)
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf.h>
int main(void) {
  double cells[] = {4, 2, 2, 3};
  gsl_matrix_view m = gsl_matrix_view_array(cells, 2, 2);
  gsl_linalg_cholesky_decomp1(&m.matrix);
  printf("%g %g %g\n", cells[3], gsl_sf_bessel_Jnu(1.5, 5), gsl_ran_gaussian(gsl_rng_alloc(gsl_rng_env_setup()), 1));
}
#endif
