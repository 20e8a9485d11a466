package scalar

// algebra holds the rules of instcombine for scalar integers. The first that matches applies.
//
//	(add.nsw a b)    an instruction; a pattern needs the flags that it names, and a result has no others
//	(add! a b)       one with a single use
//	x y z, C D       any values, and any constants; a repeated letter is the same value
//	icmp.P .E .U .S  any predicate; eq or ne; one that is not signed; a signed one. icmp.N is its inverse.
//	zext, sext       in a result, these truncate or do nothing where the widths call for it
//	if ...           conditions: constant expressions that must be true, or the tests in match.go
//
// Constants are on the right of commutative operations, and patterns match those in either order.
// A result may use a value no more often than its pattern does, since each use of undef can differ.
// TestRules checks each rule on all inputs at small widths, poison included.
const algebra = `
(add x 0)                         -> x
(add.nsw (add.nsw x C) D)         -> (add.nsw x (add C D))      if (defined (add.nsw C D))
(add (add x C) D)                 -> (add x (add C D))
(add (sub C x) D)                 -> (sub (add C D) x)
(add (sub x y) y)                 -> x
(add x (sub 0 y))                 -> (sub x y)
(add (xor x -1) 1)                -> (sub 0 x)

(sub x x)                         -> 0
(sub.nsw x C)                     -> (add.nsw x (sub 0 C))      if (defined (sub.nsw 0 C))
(sub x C)                         -> (add x (sub 0 C))
(sub (add x y) y)                 -> x
(sub x (add x y))                 -> (sub 0 y)
(sub x (sub x y))                 -> y
(sub x (sub 0 y))                 -> (add x y)
(sub C (add x D))                 -> (sub (sub C D) x)
(sub C (sub D x))                 -> (add x (sub C D))

(mul x 0)                         -> 0
(mul x 1)                         -> x
(mul x -1)                        -> (sub 0 x)
(mul (mul x C) D)                 -> (mul x (mul C D))
(mul.nsw x C)                     -> (shl.nsw x (log2 C))       if (pow2 C) (nonneg C)
(mul x C)                         -> (shl x (log2 C))           if (pow2 C)
(mul (sdiv.exact x C) C)          -> x

(udiv x C)                        -> (lshr x (log2 C))          if (pow2 C)
(urem x C)                        -> (and x (add C -1))         if (pow2 C)
(sdiv x 1)                        -> x
(sdiv.exact x C)                  -> (ashr.exact x (log2 C))    if (pow2 C) (nonneg C)
(sdiv x y)                        -> (udiv x y)                 if (nonneg y) (nonneg x)
(srem x y)                        -> (urem x y)                 if (nonneg y) (nonneg x)

(shl x 0)                         -> x
(shl 0 x)                         -> 0
(shl (shl x C) D)                 -> (shl x (add C D))          if (icmp.ult (add C D) (width C))
(shl (ashr.exact x C) C)          -> x
(shl (lshr! x C) C)               -> (and x (shl -1 C))
(lshr x 0)                        -> x
(lshr 0 x)                        -> 0
(lshr (lshr x C) D)               -> (lshr x (add C D))         if (icmp.ult (add C D) (width C))
(lshr (shl x C) C)                -> (and x (lshr -1 C))
(ashr x 0)                        -> x
(ashr (ashr x C) D)               -> (ashr x (add C D))         if (icmp.ult (add C D) (width C))
(ashr (shl.nsw x C) C)            -> x
(ashr x y)                        -> (lshr x y)                 if (nonneg x)

(and x 0)                         -> 0
(and x -1)                        -> x
(and x x)                         -> x
(and (and x C) D)                 -> (and x (and C D))
(and x (or x y))                  -> x
(and (sext! x) C)                 -> (and (zext x) C)           if (fitsu C x)
(or x 0)                          -> x
(or x -1)                         -> -1
(or x x)                          -> x
(or (or x C) D)                   -> (or x (or C D))
(or x (and x y))                  -> x
(or (shl! x C) (lshr! x D))       -> (fshl x x C)               if (icmp.eq (add C D) (width C))
(or (shl! x y) (lshr! x (sub C y))) -> (fshl x x y)             if (icmp.eq C (width C))
(xor x 0)                         -> x
(xor x x)                         -> 0
(xor (xor x C) D)                 -> (xor x (xor C D))
(xor (xor x y) y)                 -> x
(xor (icmp.P! x y) -1)            -> (icmp.N x y)

(trunc (trunc x))                 -> (trunc x)
(trunc (zext x))                  -> (zext x)
(trunc (sext x))                  -> (sext x)
(zext (zext x))                   -> (zext x)
(zext (trunc.nuw x))              -> (zext x)
(sext (sext x))                   -> (sext x)
(sext (zext x))                   -> (zext x)
(sext (trunc.nsw x))              -> (sext x)
(sext x)                          -> (zext.nneg x)              if (nonneg x)

(icmp.ne x 0)                     -> x                          if (bool x)
(icmp.eq x -1)                    -> x                          if (bool x)
(icmp.eq x 0)                     -> (xor x -1)                 if (bool x)
(icmp.ne x -1)                    -> (xor x -1)                 if (bool x)
(icmp.ugt x 0)                    -> (icmp.ne x 0)
(icmp.ult x 1)                    -> (icmp.eq x 0)
(icmp.U (zext x) C)               -> (icmp.U x (trunc C))       if (fitsu C x)
(icmp.P (sext x) C)               -> (icmp.P x (trunc C))       if (fitss C x)
(icmp.U (zext x) (zext y))        -> (icmp.U x y)               if (sametype x y)
(icmp.P (sext x) (sext y))        -> (icmp.P x y)               if (sametype x y)
(icmp.E (add! x C) D)             -> (icmp.E x (sub D C))
(icmp.E (xor! x C) D)             -> (icmp.E x (xor D C))
(icmp.E (sub! x y) 0)             -> (icmp.E x y)
(icmp.E (xor! x y) 0)             -> (icmp.E x y)
(icmp.E (ashr.exact! x y) 0)      -> (icmp.E x 0)
(icmp.E (srem! x C) 0)            -> (icmp.E (and x (add C -1)) 0) if (pow2 C)

(select x -1 0)                   -> (sext x)
(select x 1 0)                    -> (zext x)
(select x 0 -1)                   -> (sext (xor x -1))
(select x 0 1)                    -> (zext (xor x -1))
(select (icmp.eq x y) x y)        -> y
(select (icmp.ne x y) x y)        -> x
`
