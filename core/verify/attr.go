package verify

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// A kindSet is a set of kinds of attribute.
type kindSet [2]uint64

// This fails to compile once there are more kinds than a kindSet holds.
const _ = uint(128 - ir.NumAttrKinds)

func kinds(list ...ir.AttrKind) (s kindSet) {
	for _, k := range list {
		s[k/64%2] |= 1 << (k % 64)
	}
	return s
}

func (s kindSet) has(k ir.AttrKind) bool { return s[k/64%2]>>(k%64)&1 != 0 }
func (s kindSet) and(o kindSet) kindSet  { return kindSet{s[0] & o[0], s[1] & o[1]} }
func (s kindSet) or(o kindSet) kindSet   { return kindSet{s[0] | o[0], s[1] | o[1]} }
func (s kindSet) not(o kindSet) kindSet  { return kindSet{s[0] &^ o[0], s[1] &^ o[1]} }
func (s kindSet) count() int             { return bits.OnesCount64(s[0]) + bits.OnesCount64(s[1]) }

// String lists the kinds, as "a and b".
func (s kindSet) String() string {
	var names []string
	for k := range ir.NumAttrKinds {
		if s.has(k) {
			names = append(names, k.String())
		}
	}
	return strings.Join(names, " and ")
}

var (
	// Only one parameter may have each of these.
	singleAttrs = kinds(ir.AttrNest, ir.AttrReturned, ir.AttrSRet, ir.AttrSwiftSelf, ir.AttrSwiftAsync, ir.AttrSwiftError)

	// A value, or a function, may have only one attribute of each group.
	exclusiveOnValues = []kindSet{
		kinds(ir.AttrByVal, ir.AttrInAlloca, ir.AttrPreallocated, ir.AttrNest, ir.AttrByRef, ir.AttrSRet),
		kinds(ir.AttrByVal, ir.AttrInAlloca, ir.AttrPreallocated, ir.AttrNest, ir.AttrByRef, ir.AttrInReg),
		kinds(ir.AttrReadNone, ir.AttrReadOnly, ir.AttrWriteOnly), kinds(ir.AttrReadNone, ir.AttrReadOnly, ir.AttrWritable),
		kinds(ir.AttrInAlloca, ir.AttrReadOnly), kinds(ir.AttrSRet, ir.AttrReturned), kinds(ir.AttrSignExt, ir.AttrZeroExt),
	}
	exclusiveOnFunctions = []kindSet{
		kinds(ir.AttrNoInline, ir.AttrAlwaysInline), kinds(ir.AttrOptNone, ir.AttrOptSize), kinds(ir.AttrOptNone, ir.AttrMinSize),
		kinds(ir.AttrOptDebug, ir.AttrOptNone), kinds(ir.AttrOptDebug, ir.AttrOptSize), kinds(ir.AttrOptDebug, ir.AttrMinSize),
		kinds(ir.AttrSanitizeRealtime, ir.AttrSanitizeRealtimeBlocking),
	}
)

type attrSummary struct {
	kinds      kindSet
	known      bool
	onFunction bool // the set is valid on a function
}

func (c *valueChecker) kindsOf(set ir.AttrSet) kindSet {
	s := &c.attrSets[set]
	if !s.known {
		for a := range c.m.Attrs(set) {
			s.kinds = s.kinds.or(kinds(a.Kind))
		}
		s.known = true
	}
	return s.kinds
}

// The attributes of a list that make demands on the call or function that has it.
const (
	demandsOnCall   = 1 << iota // see callAttrs
	demandsOnHeader             // see headerAttrs
)

var (
	callDemands   = kinds(ir.AttrSpeculatable, ir.AttrPreallocated, ir.AttrInAlloca, ir.AttrSwiftError, ir.AttrImmArg, ir.AttrElementType, ir.AttrJumpTable)
	headerDemands = kinds(ir.AttrBuiltin, ir.AttrSwiftError, ir.AttrImmArg, ir.AttrElementType, ir.AttrJumpTable, ir.AttrNaked)
)

// attrList checks the attributes of a function or call of type t, and returns their demands.
// Those of variadic arguments are left to the call.
func (c *valueChecker) attrList(list ir.AttrList, t ir.Type) (demands uint32, message string) {
	if list == 0 {
		return 0, ""
	}
	if demands = c.validAttrs.get(uint32(list), uint32(t)); demands != 0 {
		return demands, ""
	}
	m := c.m
	function, result, params := m.FunctionAttrs(list), m.Result(t), m.Params(t)
	if message := c.valueAttrs(m.ResultAttrs(list), result, ir.OnResult); message != "" {
		return 0, "on the result, " + message
	}
	var all kindSet
	for n, set := range m.AllParamAttrs(list) {
		has := c.kindsOf(set)
		if n < len(params) {
			message = c.valueAttrs(set, params[n], ir.OnParam)
		} else if !m.IsVariadic(t) {
			return 0, "there are attributes past the last parameter"
		}
		switch twice := all.and(has).and(singleAttrs); {
		case message != "":
		case twice.count() > 0:
			message = c.say("%v is on an earlier parameter too", twice)
		case has.has(ir.AttrSRet) && n > 1 && n < len(params):
			message = "sret must be on the first or second parameter"
		case has.has(ir.AttrInAlloca) && n < len(params)-1:
			message = "inalloca must be on the last parameter"
		case has.has(ir.AttrReturned) && n < len(params) && !c.canStandFor(params[n], result):
			message = "returned needs a parameter of the result's type"
		case has.has(ir.AttrWritable) && m.EffectsOf(function).On(ir.ArgMem)&ir.Writes == 0:
			message = "writable contradicts the function's memory effects"
		}
		if message != "" {
			return 0, c.say("on parameter %d, %s", n, message)
		}
		all = all.or(has)
	}
	if message = cmp.Or(c.functionAttrs(function), c.allocSize(m.Attr(function, ir.AttrAllocSize), params)); message != "" {
		return 0, message
	}
	if variants, ok := m.StringAttr(function, "vector-function-abi-variant"); ok && !areVectorVariants(variants, len(params)) {
		return 0, c.say("%q is not a list of vector variants of this function", variants)
	}
	all = all.or(c.kindsOf(function))
	if all.and(callDemands).count() > 0 {
		demands |= demandsOnCall
	}
	if all.and(headerDemands).count() > 0 {
		demands |= demandsOnHeader
	}
	c.validAttrs.put(uint32(list), uint32(t), demands)
	return demands, ""
}

// canStandFor reports whether a value of one type is one of another, bit for bit.
func (c *valueChecker) canStandFor(a, b ir.Type) bool {
	return a == b || c.isVector(a) && c.isVector(b) && c.layout.BitSize(a) == c.layout.BitSize(b)
}

func (c *valueChecker) exclusive(has kindSet, groups []kindSet) string {
	for _, group := range groups {
		if both := has.and(group); both.count() > 1 {
			return c.say("the attributes %v exclude each other", both)
		}
	}
	return ""
}

func (c *valueChecker) valueAttrs(set ir.AttrSet, t ir.Type, place ir.AttrPlace) string {
	if set == 0 || c.validArgs.get(uint32(set), uint32(t))&uint32(place) != 0 {
		return ""
	}
	m, has := c.m, c.kindsOf(set)
	if has.has(ir.AttrImmArg) && has.not(kinds(ir.AttrImmArg, ir.AttrRange)).count() > 0 {
		return "immarg can be combined only with range"
	}
	for a := range m.Attrs(set) {
		if a.Kind.Places()&place == 0 {
			return c.say("%v is not an attribute for this place", a.Kind)
		}
		if !m.AttrAppliesTo(a.Kind, t) {
			return c.say("%v does not apply to type %v", a.Kind, t)
		}
		if message := c.attrArgument(a, t); message != "" {
			return message
		}
	}
	if message := c.exclusive(has, exclusiveOnValues); message != "" {
		return message
	}
	c.validArgs.put(uint32(set), uint32(t), uint32(place))
	return ""
}

func isPowerOfTwo(n uint64) bool { return bits.OnesCount64(n) == 1 }

// attrArgument checks what an attribute holds; t is the type of the value that has it.
func (c *valueChecker) attrArgument(a ir.Attr, t ir.Type) string {
	switch a.Kind {
	case ir.AttrByVal, ir.AttrByRef, ir.AttrInAlloca, ir.AttrPreallocated:
		switch {
		case !c.is(a.Type, sized):
			return c.say("%v needs a type with a size", a.Kind)
		case c.layout.Size(a.Type) >= 1<<32:
			return c.say("%v needs a type of less than 4 GiB", a.Kind)
		case a.Kind == ir.AttrByVal && c.is(a.Type, notLocal):
			return "byval cannot hold this target type"
		}
	case ir.AttrSRet, ir.AttrElementType:
		return unless(a.Type != 0, "sret and elementtype need a type")
	case ir.AttrAlign, ir.AttrAlignStack:
		return unless(isPowerOfTwo(a.Int) && a.Int <= ir.MaxAlign, "an alignment must be a power of two, up to 2^32")
	case ir.AttrCaptures:
		// Each upper bit of a pair implies the lower.
		return unless(a.Int < 1<<8 && a.Int&0xaa>>1&^a.Int == 0, "captures holds something other than components of a pointer")
	case ir.AttrNoFPClass:
		return unless(a.Int != 0 && a.Int <= ir.FloatClasses[0].Value, "nofpclass needs one or more of the ten classes")
	case ir.AttrRange, ir.AttrInitializes:
		return cmp.Or(c.constant(a.Bounds), c.attrBounds(a, t))
	case ir.AttrAllocKind:
		action := a.Int & (ir.AllocKindAlloc | ir.AllocKindRealloc | ir.AllocKindFree)
		switch {
		case !isPowerOfTwo(action):
			return "allockind needs exactly one of alloc, realloc and free"
		case action == ir.AllocKindFree && a.Int != action:
			return `allockind("free") takes no other word`
		case a.Int&ir.AllocKindZeroed != 0 && a.Int&ir.AllocKindUninitialized != 0:
			return "allockind cannot be both zeroed and uninitialized"
		}
	case ir.AttrVScaleRange:
		least, most := a.Int>>32, a.Int&(1<<32-1)
		return unless(isPowerOfTwo(least) && (most == 0 || isPowerOfTwo(most) && least <= most),
			"vscale_range needs powers of two, the lesser first")
	case ir.AttrString:
		if valid := stringAttrValues(a.Key); valid != nil && !valid(a.Value) {
			return c.say("%q is not a value of attribute %q", a.Value, a.Key)
		}
	}
	return ""
}

func (c *valueChecker) attrBounds(a ir.Attr, t ir.Type) string {
	m := c.m
	if m.ConstKind(a.Bounds) != ir.ConstAggregate {
		return c.say("%v needs an array of integers", a.Kind)
	}
	bounds := m.ConstOperands(a.Bounds)
	if len(bounds) == 0 || len(bounds)%2 != 0 || slices.ContainsFunc(bounds, func(v ir.Value) bool { return m.ConstKind(v) != ir.ConstInt }) {
		return c.say("%v needs pairs of integers", a.Kind)
	}
	if a.Kind == ir.AttrRange {
		if len(bounds) != 2 || m.ConstType(bounds[0]) != m.Scalar(t) {
			return c.say("range needs one pair of type %v", m.Scalar(t))
		}
		return unless(bounds[0] != bounds[1] || m.IsZero(bounds[0]), "an empty range must be written with zeros")
	}
	for n := 1; n < len(bounds); n++ {
		if c.bigOf(bounds[n-1]).Cmp(c.bigOf(bounds[n])) >= 0 {
			return "the ranges of initializes must be in order, apart and not empty"
		}
	}
	return ""
}

func (c *valueChecker) functionAttrs(set ir.AttrSet) string {
	has := c.kindsOf(set)
	if c.attrSets[set].onFunction {
		return ""
	}
	var states []string // of Arm's matrix extension
	for a := range c.m.Attrs(set) {
		if a.Kind.Places()&ir.OnFunction == 0 {
			return c.say("%v is not an attribute of functions", a.Kind)
		}
		if message := c.attrArgument(a, 0); message != "" {
			return message
		}
		if state := smeState(a.Key); state != "" {
			if slices.Contains(states, state) {
				return c.say("attribute %q contradicts another one about %s", a.Key, state)
			}
			states = append(states, state)
		}
	}
	_, signs := c.m.StringAttr(set, "sign-return-address")
	_, hasKey := c.m.StringAttr(set, "sign-return-address-key")
	message := cmp.Or(c.exclusive(has, exclusiveOnFunctions),
		unless(!has.has(ir.AttrOptNone) || has.has(ir.AttrNoInline), "optnone needs noinline"),
		unless(signs || !hasKey, `"sign-return-address-key" needs "sign-return-address"`))
	c.attrSets[set].onFunction = message == ""
	return message
}

// smeState returns the state that an attribute such as aarch64_in_za says how to share, or "".
func smeState(key string) string {
	switch rest := strings.TrimPrefix(key, "aarch64_"); rest {
	case key:
	case "pstate_sm_enabled", "pstate_sm_compatible":
		return "streaming mode"
	case "za_state_agnostic":
		return "za"
	default:
		sharing, state, _ := strings.Cut(rest, "_")
		if slices.Contains([]string{"new", "in", "out", "inout", "preserves"}, sharing) && (state == "za" || state == "zt0") {
			return state
		}
	}
	return ""
}

func (c *valueChecker) allocSize(a ir.Attr, params []ir.Type) string {
	isInt := func(n uint64) bool { return n < uint64(len(params)) && c.m.IsInt(params[n]) }
	count := a.Int & ir.NoAllocCount
	return unless(a.Kind == ir.AttrNone || isInt(a.Int>>32) && (count == ir.NoAllocCount || isInt(count) && count != a.Int>>32),
		"allocsize must name one or two integer parameters")
}

// stringAttrValues returns a test for the values of a string attribute, or nil if it may have any.
func stringAttrValues(key string) func(string) bool {
	oneOf := func(values ...string) func(string) bool {
		return func(s string) bool { return slices.Contains(values, s) }
	}
	switch key {
	case "approx-func-fp-math", "less-precise-fpmad", "no-infs-fp-math", "no-inline-line-tables", "no-jump-tables",
		"no-nans-fp-math", "no-signed-zeros-fp-math", "profile-sample-accurate", "use-sample-profile":
		return oneOf("", "true", "false")
	case "branch-target-enforcement", "branch-protection-pauth-lr", "guarded-control-stack":
		return oneOf("", "true", "false")
	case "frame-pointer":
		return oneOf("all", "non-leaf", "none", "reserved", "non-leaf-no-reserve")
	case "sign-return-address":
		return oneOf("none", "all", "non-leaf")
	case "sign-return-address-key":
		return oneOf("a_key", "b_key")
	case "patchable-function-prefix", "patchable-function-entry", "warn-stack-size":
		return func(s string) bool {
			_, err := strconv.ParseUint(s, 10, 32)
			return err == nil
		}
	case "patchable-function-entry-section", "alloc-variant-zeroed":
		return func(s string) bool { return s != "" }
	case "denormal-fp-math", "denormal-fp-math-f32":
		return func(s string) bool {
			isMode := oneOf("", "ieee", "preserve-sign", "positive-zero", "dynamic")
			output, input, _ := strings.Cut(s, ",")
			return isMode(output) && isMode(input)
		}
	}
	return nil
}

// areVectorVariants reports whether each of a list has the form of the vector function ABI, as
// _ZGVnN2v_sin(vector_sin) does: an instruction set, a mask, a length, the parameters, and the names.
func areVectorVariants(list string, numParams int) bool {
	for variant := range strings.SplitSeq(list, ",") {
		rest, ok := strings.CutPrefix(variant, "_ZGV")
		rest, internal := strings.CutPrefix(rest, "_LLVM_")
		if !internal && rest != "" {
			rest = rest[1:]
		}
		shape, names, _ := strings.Cut(rest, "_")
		scalar, vector, redirected := strings.Cut(names, "(")
		params := strings.TrimLeft(shape[min(1, len(shape)):], "x0123456789")
		// One letter gives the kind of each parameter, and the rest its step and alignment.
		kinds := strings.Join(strings.FieldsFunc(params, func(r rune) bool { return strings.ContainsRune("sna0123456789", r) }), "")
		if !ok || shape == "" || shape[0] != 'M' && shape[0] != 'N' || len(params) == len(shape)-1 || params == "" ||
			strings.Trim(kinds, "vulRLU") != "" || len(kinds) != numParams || scalar == "" || internal && !redirected ||
			redirected && (len(vector) < 2 || !strings.HasSuffix(vector, ")")) {
			return false
		}
	}
	return true
}
