// A Boost.Beast server in coroutines; with WITH_WEBSOCKET it echoes WebSocket messages too. It is compiled, never run.
#include <utility>

#include <boost/asio.hpp>
#include <boost/beast.hpp>

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::use_awaitable;
using asio::ip::tcp;

#ifdef WITH_WEBSOCKET
asio::awaitable<void> echo(tcp::socket socket, http::request<http::string_body> upgrade) {
  beast::websocket::stream<tcp::socket> stream(std::move(socket));
  co_await stream.async_accept(upgrade, use_awaitable);
  for (beast::flat_buffer message;; message.clear()) {
    co_await stream.async_read(message, use_awaitable);
    co_await stream.async_write(message.data(), use_awaitable);
  }
}
#endif

asio::awaitable<void> serve(tcp::socket socket) {
  for (beast::flat_buffer buffer;;) {
    http::request<http::string_body> request;
    co_await http::async_read(socket, buffer, request, use_awaitable);
#ifdef WITH_WEBSOCKET
    if (beast::websocket::is_upgrade(request))
      co_return co_await echo(std::move(socket), std::move(request));
#endif
    http::response<http::string_body> response(http::status::ok, request.version(), request.body());
    response.prepare_payload();
    co_await http::async_write(socket, response, use_awaitable);
    if (!request.keep_alive())
      co_return;
  }
}

asio::awaitable<void> accept(tcp::acceptor acceptor) {
  for (;;)
    asio::co_spawn(acceptor.get_executor(), serve(co_await acceptor.async_accept(use_awaitable)), asio::detached);
}

int main() {
  asio::io_context context;
  asio::co_spawn(context, accept({context, {asio::ip::address_v4::loopback(), 8080}}), asio::detached);
  context.run();
}
