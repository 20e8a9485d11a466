package coro

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/corogen"
)

// taskHeader is a coroutine type for small programs.
const taskHeader = `#include <coroutine>
struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> h;
};
`

func TestGDBPrintsLocalsAfterAResume(t *testing.T) {
	t.Parallel()
	source := writeFile(t, t.TempDir(), "locals.cpp", taskHeader+`
[[gnu::noinline]] void stop_here(const void *p) { asm volatile("" : : "r"(p) : "memory"); }
[[gnu::noinline]] long twice(long n) { asm volatile("" : "+r"(n)); return 2 * n; }
[[gnu::noinline]] Task work(long argument) {
  long doubled = twice(argument);
  long row[3] = {7, 8, argument};
  co_await std::suspend_always{};
  stop_here(row);
  co_await std::suspend_always{};
  stop_here((void *)argument), stop_here((void *)doubled);
}
int main(int argc, char **) {
  Task task = work(20 + argc);
  while (!task.h.done()) task.h.resume();
  task.h.destroy();
}
`)
	for form, level := range map[corogen.Form]string{"O0g": "-O0", "rawg": "-O0", "optg": "-O1"} {
		t.Run(string(form), func(t *testing.T) {
			program := link(t, 22, lower(t, 22, compile(t, 22, form, source), "coro"), level, "-g")
			got := run(t, testenv.Need(t, "gdb"), "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "break stop_here", "-ex", "run", "-ex", "up",
				"-ex", "print row", "-ex", "print __coro_frame", "-ex", "continue", "-ex", "up", "-ex", "print argument", "-ex", "print doubled", program)
			mentions(t, got.Stdout+got.Stderr, "$1 = {7, 8, 21}", "row = {7, 8, 21}", "$3 = 21", "$4 = 42")
		})
	}
}

func TestGDBShowsNoOtherFieldsBytes(t *testing.T) {
	t.Parallel()
	source := rule("shared_variables.cpp")
	for level, module := range map[string][]byte{"-O2": prepared(t, 22, source, "-g"), "-O0": compile(t, 22, "rawg", source)} {
		program := link(t, 22, lower(t, 22, module, "coro"), level, "-g")
		got := run(t, testenv.Need(t, "gdb"), "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "break use", "-ex", "run",
			"-ex", "continue", "-ex", "up", "-ex", "print __coro_frame", "-ex", "info locals", "-ex", "info args", program)
		mentions(t, got.Stdout, "__coro_index = ", "arg = 5")
		if strings.Contains(got.Stdout, "first = 222") || strings.Contains(got.Stdout, "second = 111") {
			t.Errorf("at %s, a variable has another's value:\n%s", level, got.Stdout)
		}
	}
}
