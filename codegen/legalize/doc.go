// Package legalize rewrites a function into the small part of LLVM IR that a back end selects
// instructions for. It is the one place where an operation that a target lacks is expressed by others.
//
// # Legal IR
//
// Every value is an i1, i8, i16, i32, i64, pointer, float or double, or, where the [Rules] allow,
// an x86_fp80 or a vector of 128 bits. A back end need not keep the bits of a register above a
// value's width in any particular state.
//
//   - Parameters and arguments are flattened into such values. Those that the ABI keeps together carry [PartAttr].
//
//   - Several results are one flat struct. The only users of a call, cmpxchg or landingpad that gives
//     one are the extractvalues right after it (for an invoke, at the start of a normal destination
//     that has no other predecessor). A returned one is built by insertvalues right before the ret.
//
//   - A vector of i1 is a register of lanes that are all zeros or all ones. It appears only between a
//     compare and a sext, or between a trunc and a select or a bitcast to an integer:
//
//     %m = icmp slt <4 x i32> %a, %b       %n = trunc <4 x i32> %lanes to <4 x i1>
//     %lanes = sext <4 x i1> %m to <4 x i32>    %r = select <4 x i1> %n, <4 x i32> %a, <4 x i32> %b
//
//     The integer of such a bitcast has one bit for each lane, and its only user is a zext to i32.
//
//   - extractelement and insertelement have constant indices. shufflevector keeps the length.
//
//   - A getelementptr has at most one index that is not a constant, as wide as a pointer.
//
//   - A constant is a number, a vector of numbers, or an address that [Address] takes apart. A
//     thread-local variable appears only as the argument of llvm.threadlocal.address.
//
//   - Conversions between integers and floating point have an i32 or an i64 on the integer side.
//
//   - Atomic operations are on integers and pointers. There is no frem, va_arg, resume or callbr.
//
//   - Inline assembly with labels gives one more result: 0, or the number from 1 of the label that it went to.
//     An input that is tied to an output in memory has been stored there.
//
//   - An intrinsic is one that the target has, or one that [IsIgnored] or [IsIdentity] accepts.
//
//   - In a function with several indirectbrs, their destinations have no phis.
//
// Blocks that the entry does not reach, and the entries of phis that come from them, mean nothing.
//
// # Method
//
// A value of an illegal type stands for a list of members, one step simpler: an aggregate for its
// fields, a wide integer for its words, a long vector for 128-bit chunks. An illegal operation is
// expanded into operations that may be illegal in turn, so each rule is written once for all types:
// llvm.smax on <3 x i100> becomes three scalar calls, each a compare and a select, each on two words.
package legalize
