package verify

import (
	"fmt"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// A reporter gathers the problems that one worker finds.
type reporter struct {
	*run
	f              *ir.Function // at hand, or nil
	found          []problem    // in the task at hand
	errors, broken int          // how many of found are errors, and broken debug info
}

func (c *reporter) submit(task int) {
	c.lock.Lock()
	defer c.lock.Unlock()
	for _, p := range c.found {
		p.task = task
		c.problems = append(c.problems, p)
	}
	if c.errors > 0 {
		c.count, c.latest = c.count+c.errors, max(c.latest, task)
		if c.count > c.opts.MaxErrors {
			c.lastTask.Store(min(c.lastTask.Load(), int64(c.latest)))
		}
	}
}

// add records a problem. One more than the limit is kept, to tell that there are more.
func (c *reporter) add(p problem) {
	n := &c.errors
	if p.debug {
		n = &c.broken
	}
	if p.message != "" && *n <= c.opts.MaxErrors {
		*n++
		c.found = append(c.found, p)
	}
}

func (c *reporter) full() bool { return c.errors > c.opts.MaxErrors }

// unless returns a problem if a rule does not hold.
func unless(holds bool, message string) string {
	if holds {
		return ""
	}
	return message
}

// unknownHandle is the problem with a handle that was made up, or that belongs to another module.
const unknownHandle = "refers to something that is not in this module"

// fail records an error at an instruction of the function at hand, or at its header, unless the message is "".
func (c *reporter) fail(i ir.Inst, message string) {
	if message != "" {
		c.add(problem{global: &c.f.Global, inst: i, message: message})
	}
}

// failDebug is fail for broken debug info.
func (c *reporter) failDebug(i ir.Inst, message string) {
	if message != "" {
		c.add(problem{global: &c.f.Global, inst: i, message: message, debug: true})
	}
}

// say formats a problem. Types and values are spelled as in the text.
func (c *reporter) say(format string, args ...any) string {
	if c.full() {
		return format // which is not reported; naming a value takes a walk over its function
	}
	unknown := func() string { return "?" }
	for n, arg := range args {
		switch arg := arg.(type) {
		case ir.Type:
			args[n] = printed(unknown, func() string { return text.TypeString(c.m, arg) })
		case ir.Value:
			args[n] = printed(unknown, func() string { return text.ValueString(c.f, arg) })
		}
	}
	return fmt.Sprintf(format, args...)
}
