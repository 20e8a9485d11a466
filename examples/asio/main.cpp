// "server PORT" serves this machine. Without a port, it asks itself one question and stops.
#include <cstdio>

#include "session.h"

static asio::awaitable<void> serve(tcp::acceptor &acceptor) {
  for (;;) asio::co_spawn(acceptor.get_executor(), session(co_await acceptor.async_accept(asio::use_awaitable)), asio::detached);
}

static asio::awaitable<void> ask(tcp::acceptor &acceptor) {
  tcp::socket socket(acceptor.get_executor());
  co_await socket.async_connect(acceptor.local_endpoint(), asio::use_awaitable);
  std::string line = "banana\n";
  co_await asio::async_write(socket, asio::buffer(line), asio::use_awaitable);
  line.clear();
  co_await asio::async_read_until(socket, asio::dynamic_buffer(line), '\n', asio::use_awaitable);
  std::fputs(line.c_str(), stdout);
  acceptor.close();
}

int main(int argc, char **argv) {
  asio::io_context io;
  tcp::acceptor acceptor(io, tcp::endpoint(asio::ip::address_v4::loopback(), argc > 1 ? std::atoi(argv[1]) : 0));
  asio::co_spawn(io, serve(acceptor), asio::detached);
  if (argc == 1) asio::co_spawn(io, ask(acceptor), asio::detached);
  io.run();
}
