#include "session.h"

#include <cstdio>

[[gnu::noinline]] static void tally(std::string_view text, unsigned long *counts) {
  for (unsigned char c : text) counts[c]++;
}

[[gnu::noinline]] static int render(const unsigned long *counts, char *out) {
  int length = 0;
  for (int c = 'a'; c <= 'z'; c++)
    if (counts[c]) length += std::sprintf(out + length, "%c=%lu ", c, counts[c]);
  return length + std::sprintf(out + length, "\n");
}

asio::awaitable<void> session(tcp::socket socket) {
  for (std::string input;;) {
    char reply[640];
    unsigned long counts[256] = {};
    size_t n = co_await asio::async_read_until(socket, asio::dynamic_buffer(input, 4096), '\n', asio::use_awaitable);
    tally({input.data(), n}, counts);
    int length = render(counts, reply);
    input.erase(0, n);
    co_await asio::async_write(socket, asio::buffer(reply, length), asio::use_awaitable);
  }
}
