package verify

import (
	"strconv"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// A constraint is one entry of inline assembly's list. Its role is '=', '~', '!', or 0 for an input.
type constraint struct {
	role     byte
	indirect bool
}

// parseConstraints reports false if the list is malformed.
func parseConstraints(list string) (parsed []constraint, ok bool) {
	if list == "" {
		return nil, true
	}
	for s := range strings.SplitSeq(list, ",") {
		var next constraint
		if s != "" && strings.IndexByte("=~!", s[0]) >= 0 {
			next.role, s = s[0], s[1:]
		}
		if next.role == '~' && !strings.HasPrefix(s, "{") {
			return nil, false
		}
		s, next.indirect = strings.CutPrefix(s, "*")
		codes := strings.TrimLeft(s, "&%")
		if codes == "" || codes[0] == '#' || codes[0] == '*' || next.role != '=' && strings.Contains(s[:len(s)-len(codes)], "&") ||
			!validCodes(codes, next.role, parsed) {
			return nil, false
		}
		parsed = append(parsed, next)
	}
	return parsed, true
}

func validCodes(s string, role byte, earlier []constraint) bool {
	for s != "" {
		length := 1
		switch rest := strings.TrimLeft(s, "0123456789"); {
		case s[0] == '{':
			length = strings.IndexByte(s, '}') + 1
		case s[0] == '^':
			length = 3
		case s[0] == '@' && len(s) > 1 && s[1] > '0' && s[1] <= '9':
			length = 2 + int(s[1]-'0')
		case rest != s:
			length = len(s) - len(rest)
			// An input that is tied to an output.
			if n, err := strconv.Atoi(s[:length]); err != nil || n >= len(earlier) || earlier[n].role != '=' || role != 0 {
				return false
			}
		}
		if length == 0 || length > len(s) {
			return false
		}
		s = s[length:]
	}
	return true
}

func (c *bodyChecker) inlineAsm(s *site, asm ir.Asm) string {
	m := c.m
	constraints, ok := parseConstraints(asm.Constraints)
	switch {
	case !ok:
		return c.say("%q is not a list of constraints", asm.Constraints)
	case asm.Type != s.info.Elem || m.IsVariadic(asm.Type):
		return "inline assembly must be called with its own type, which cannot be variadic"
	case asm.Throw && s.info.Op == ir.OpCallBr:
		return "the assembly of a callbr cannot unwind"
	}
	var results, args, labels int
	var hasInput, hasClobber bool
	for _, k := range constraints {
		if k.role == '=' && (hasInput || labels > 0) || k.role != '~' && hasClobber {
			return "constraints must come in the order of outputs, inputs and labels, clobbers"
		}
		switch {
		case k.role == '~':
			hasClobber = true
		case k.role == '!':
			labels++
		case k.role == '=' && !k.indirect:
			results++
		default:
			hasInput = hasInput || k.role == 0
			typed := m.HasAttr(m.ParamAttrs(s.info.Attrs, args), ir.AttrElementType)
			if args < len(s.args) && (typed != k.indirect || k.indirect && !m.IsPointer(s.types[args])) {
				return c.say("argument %d must be a pointer with elementtype if, and only if, its constraint is indirect", args)
			}
			args++
		}
	}
	gives, dests := 1, 0
	if t := s.info.Type; t == ir.Void {
		gives = min(results, 1) // LLVM lets a single output be dropped
	} else if m.Kind(t) == ir.KindStruct {
		if gives = len(m.Fields(t)); gives < 2 {
			return "inline assembly returns a struct only if it has several outputs"
		}
	}
	if s.info.Op == ir.OpCallBr {
		for range c.f.Successors(c.block) {
			dests++
		}
		dests--
	}
	if gives != results || args != len(s.args) || labels != dests {
		return c.say("the constraints have %d results, %d arguments and %d labels, but the call has %d, %d and %d",
			results, args, labels, gives, len(s.args), dests)
	}
	return ""
}
