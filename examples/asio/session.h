#pragma once
#include <utility>

#include <boost/asio.hpp>

namespace asio = boost::asio;
using asio::ip::tcp;

// Answers each line with a count of its letters.
asio::awaitable<void> session(tcp::socket socket);
