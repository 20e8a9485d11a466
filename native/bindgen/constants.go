package bindgen

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/native/bindgen/internal/cpp"
	"github.com/tenon/tenon/native/cdecl"
)

// constants collects enumerators and macros. They are untyped in Go, as C passes either wherever it takes a number.
type constants struct {
	order  []string
	values map[string]string // "" for a name that files give different values
}

func (c *constants) add(name, value string) {
	if known, ok := c.values[name]; !ok {
		c.order, c.values[name] = append(c.order, name), value
	} else if known != value {
		c.values[name] = ""
	}
}

func (c *constants) addEnum(t *cdecl.Type) {
	for _, e := range t.Enumerators {
		c.add(e.Name, cpp.EnumeratorValue(t, e).String())
	}
}

// write declares the constants, and returns the names of those that it cannot.
func (c *constants) write(out *strings.Builder, scope names) (ambiguous []string) {
	if len(c.order) == 0 {
		return nil
	}
	out.WriteString("// The enumerators, and the macros that stand for constants.\nconst (\n")
	for _, name := range c.order {
		if value := c.values[name]; value == "" {
			ambiguous = append(ambiguous, name)
		} else {
			fmt.Fprintf(out, "%s = %s\n", scope.claim(exported(name)), value)
		}
	}
	out.WriteString(")\n\n")
	return ambiguous
}
