package fold

import "github.com/tenon/tenon/core/ir"

// The outcomes of a comparison. An fcmp predicate is the set of those for which it holds.
const (
	equal ir.Predicate = 1 << iota
	greater
	less
	unordered
)

var intOutcomes = [...]ir.Predicate{
	equal, greater | less,
	greater, greater | equal, less, less | equal,
	greater, greater | equal, less, less | equal,
}

func outcomes(pred ir.Predicate) ir.Predicate {
	if pred < ir.EQ {
		return pred
	}
	return intOutcomes[pred-ir.EQ]
}

// withOutcomes returns the predicate that holds for a set of outcomes, and reads its operands as like does.
func withOutcomes(like, set ir.Predicate) ir.Predicate {
	if like < ir.EQ {
		return set
	}
	pred := ir.EQ
	if IsSigned(like) {
		pred = ir.SGT
	}
	for outcomes(pred) != set {
		pred++
	}
	return pred
}

// IsSigned reports whether an icmp predicate reads its operands as signed.
func IsSigned(pred ir.Predicate) bool { return pred >= ir.SGT }

// Holds reports whether a predicate is true of a left operand that is below (order < 0), equal to or above the right one.
func Holds(pred ir.Predicate, order int) bool {
	switch {
	case order < 0:
		return outcomes(pred)&less != 0
	case order > 0:
		return outcomes(pred)&greater != 0
	}
	return outcomes(pred)&equal != 0
}

// Inverse returns the predicate that is true exactly when pred is false.
func Inverse(pred ir.Predicate) ir.Predicate {
	if pred < ir.EQ {
		return pred ^ ir.FloatTrue
	}
	return withOutcomes(pred, outcomes(pred)^(equal|greater|less))
}

// Swapped returns the predicate that gives the same answer with the operands exchanged.
func Swapped(pred ir.Predicate) ir.Predicate {
	set := outcomes(pred)
	return withOutcomes(pred, set&(equal|unordered)|set&greater<<1|set&less>>1)
}

// Implies reports whether b is true of two operands whenever a is.
func Implies(a, b ir.Predicate) bool {
	if a > ir.NE && b > ir.NE && IsSigned(a) != IsSigned(b) {
		return false
	}
	return outcomes(a)&^outcomes(b) == 0
}
