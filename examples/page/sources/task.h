// What the coroutine examples await. Only declarations are needed to see a frame.
#pragma once
#include <coroutine>

struct Task {
  struct promise_type {
    std::coroutine_handle<> waiter;
    Task get_return_object() noexcept { return {this}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() noexcept {}
    void unhandled_exception() noexcept {}
  };
  promise_type *promise;
};

// An operation that the event loop completes.
struct Io {
  long ticket;
  static void wake(long ticket, std::coroutine_handle<> waiter) noexcept;
  static long result() noexcept;
  bool await_ready() noexcept { return false; }
  void await_suspend(std::coroutine_handle<> waiter) noexcept { wake(ticket, waiter); }
  long await_resume() noexcept { return result(); }
};

struct Socket;
struct User { long id; char name[56]; };
struct Row { long key; char text[24]; };

Io receive(Socket *, char *buffer, long size) noexcept;
Io send(Socket *, const char *buffer, long size) noexcept;
Io login(const char *token, User *user) noexcept;
Io query(long user, Row *rows, long count) noexcept;
Io audit(long user, long elapsed) noexcept;
long now() noexcept;
long render(char *page, const User &user, const Row *rows) noexcept;

template <class T> struct Generator {
  struct promise_type {
    T value;
    Generator get_return_object() noexcept { return {this}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(T next) noexcept { value = next; return {}; }
    void return_void() noexcept {}
    void unhandled_exception() noexcept {}
  };
  promise_type *promise;
};
