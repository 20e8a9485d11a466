// A generator that splits text into words.
#include <coroutine>
#include <cstdio>
#include <string_view>

struct Words {
  struct promise_type {
    std::string_view word;
    Words get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(std::string_view next) {
      word = next;
      return {};
    }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<promise_type> handle;
};

Words split(std::string_view text) {
  for (size_t end; (end = text.find(' ')) != text.npos; text.remove_prefix(end + 1))
    co_yield text.substr(0, end);
  co_yield text;
}

int main() {
  auto words = split("cut and join").handle;
  for (words(); !words.done(); words())
    std::printf("%.*s\n", int(words.promise().word.size()), words.promise().word.data());
  words.destroy();
}
