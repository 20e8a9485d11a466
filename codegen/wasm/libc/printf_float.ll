; printf's conversions of floating point. They are exact: a number is turned into all of its digits, and those are rounded.

; A number is 0.DIGITS times the base to the power of its point. Each digit is a byte that holds its value.
%number = type { ptr, i32, i32 } ; the digits, their count, the point

declare void @__printf_put(ptr, i32)
declare i32 @__printf_sign(i32, i1)
declare i32 @__printf_begin(ptr, i32, i32, i32, i32, i32)
declare void @__printf_end(ptr, ptr, i32, i32)
declare void @__printf_text(ptr, i32, i32, i32, ptr, i32)
declare i32 @__printf_digit(i32, i32)
declare i32 @__printf_spell(ptr, i64, i64, i32)

define internal %number @number(ptr %digits, i32 %count, i32 %point) {
  %first = insertvalue %number poison, ptr %digits, 0
  %second = insertvalue %number %first, i32 %count, 1
  %all = insertvalue %number %second, i32 %point, 2
  ret %number %all
}

; Multiplies the %count decimal digits before %end by a factor below 2^60, and adds a term. Returns the new count.
define internal i32 @multiply_add(ptr %end, i32 %count, i64 %factor, i64 %term) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %digit ]
  %carry = phi i64 [ %term, %entry ], [ %higher, %digit ]
  %is.old = icmp ult i32 %i, %count
  %has.carry = icmp ne i64 %carry, 0
  %has.more = or i1 %is.old, %has.carry
  br i1 %has.more, label %digit, label %done
digit:
  %back = xor i32 %i, -1
  %place = getelementptr i8, ptr %end, i32 %back
  %byte = load i8, ptr %place
  %old = select i1 %is.old, i8 %byte, i8 0
  %wide = zext i8 %old to i64
  %product = mul i64 %wide, %factor
  %sum = add i64 %product, %carry
  %higher = udiv i64 %sum, 10
  %taken = mul i64 %higher, 10
  %value = sub i64 %sum, %taken
  %new = trunc i64 %value to i8
  store i8 %new, ptr %place
  %next = add i32 %i, 1
  br label %test
done:
  ret i32 %i
}

; The digits of %significand * 2^%exponent, which end at %end. Dividing by 2 is multiplying by 5 and moving the point.
define internal %number @to_decimal(ptr %end, i128 %significand, i32 %exponent) {
entry:
  %is.zero = icmp eq i128 %significand, 0
  br i1 %is.zero, label %zero, label %start
zero:
  %nothing = call %number @number(ptr %end, i32 0, i32 1)
  ret %number %nothing
start:
  %wide.zeros = call i128 @llvm.cttz.i128(i128 %significand, i1 true)
  %odd = lshr i128 %significand, %wide.zeros
  %zeros = trunc i128 %wide.zeros to i32
  %power = add i32 %exponent, %zeros
  %wide.high = lshr i128 %odd, 56
  %high = trunc i128 %wide.high to i64
  %word = trunc i128 %odd to i64
  %low = and i64 %word, u0x00ffffffffffffff
  %high.count = call i32 @multiply_add(ptr %end, i32 0, i64 0, i64 %high)
  %first.count = call i32 @multiply_add(ptr %end, i32 %high.count, i64 u0x0100000000000000, i64 %low)
  %is.fraction = icmp slt i32 %power, 0
  %prime = select i1 %is.fraction, i64 5, i64 2
  %times = call i32 @llvm.abs.i32(i32 %power, i1 false)
  br label %gather
gather: ; as many of the factors as one multiplication can take
  %count = phi i32 [ %first.count, %start ], [ %count, %gather ], [ %new.count, %multiply ]
  %factor = phi i64 [ 1, %start ], [ %larger, %gather ], [ 1, %multiply ]
  %left = phi i32 [ %times, %start ], [ %fewer, %gather ], [ %left, %multiply ]
  %larger = mul i64 %factor, %prime
  %fewer = sub i32 %left, 1
  %has.more = icmp ne i32 %left, 0
  %fits = icmp ult i64 %larger, u0x1000000000000000
  %takes.more = and i1 %has.more, %fits
  br i1 %takes.more, label %gather, label %multiply
multiply:
  %new.count = call i32 @multiply_add(ptr %end, i32 %count, i64 %factor, i64 0)
  br i1 %has.more, label %gather, label %done
done:
  %back = sub i32 0, %new.count
  %digits = getelementptr i8, ptr %end, i32 %back
  %moved = call i32 @llvm.smin.i32(i32 %power, i32 0)
  %point = add i32 %new.count, %moved
  %result = call %number @number(ptr %digits, i32 %new.count, i32 %point)
  ret %number %result
}

; The 29 hexadecimal digits of a significand.
define internal %number @to_hexadecimal(ptr %end, i128 %significand) {
entry:
  br label %digit
digit:
  %after = phi ptr [ %end, %entry ], [ %place, %digit ]
  %rest = phi i128 [ %significand, %entry ], [ %higher, %digit ]
  %place = getelementptr i8, ptr %after, i32 -1
  %byte = trunc i128 %rest to i8
  %value = and i8 %byte, 15
  store i8 %value, ptr %place
  %higher = lshr i128 %rest, 4
  %first = getelementptr i8, ptr %end, i32 -29
  %is.done = icmp eq ptr %place, %first
  br i1 %is.done, label %done, label %digit
done:
  %result = call %number @number(ptr %first, i32 29, i32 1)
  ret %number %result
}

; The digit at an index, which is 0 outside those that there are.
define internal i32 @digit_at(ptr %digits, i32 %count, i32 %index) {
  %is.inside = icmp ult i32 %index, %count
  br i1 %is.inside, label %inside, label %outside
inside:
  %place = getelementptr i8, ptr %digits, i32 %index
  %byte = load i8, ptr %place
  %value = zext i8 %byte to i32
  ret i32 %value
outside:
  ret i32 0
}

; The count of digits without those at the end that have some value.
define internal i32 @trim(ptr %digits, i32 %count, i32 %value) {
entry:
  br label %test
test:
  %kept = phi i32 [ %count, %entry ], [ %fewer, %test ]
  %fewer = sub i32 %kept, 1
  %last = call i32 @digit_at(ptr %digits, i32 %count, i32 %fewer)
  %matches = icmp eq i32 %last, %value
  %has.digits = icmp sgt i32 %kept, 0
  %drops = and i1 %matches, %has.digits
  br i1 %drops, label %test, label %done
done:
  ret i32 %kept
}

; Rounds to at most %kept digits, with ties to even, and drops the zeros at the end.
define internal %number @round(%number %n, i32 %kept, i32 %base) {
  %digits = extractvalue %number %n, 0
  %all = extractvalue %number %n, 1
  %point = extractvalue %number %n, 2
  %count = call i32 @trim(ptr %digits, i32 %all, i32 0)
  %last.index = sub i32 %kept, 1
  %last = call i32 @digit_at(ptr %digits, i32 %count, i32 %last.index)
  %next = call i32 @digit_at(ptr %digits, i32 %count, i32 %kept)
  %with.next = add i32 %kept, 1
  %has.more = icmp sgt i32 %count, %with.next
  %is.odd = trunc i32 %last to i1
  %breaks.tie = or i1 %has.more, %is.odd
  %nudge = zext i1 %breaks.tie to i32
  %weight = add i32 %next, %nudge
  %half = lshr i32 %base, 1
  %rounds.up = icmp ugt i32 %weight, %half
  br i1 %rounds.up, label %up, label %down
down:
  %not.negative = call i32 @llvm.smax.i32(i32 %kept, i32 0)
  %cut = call i32 @llvm.smin.i32(i32 %not.negative, i32 %count)
  %down.count = call i32 @trim(ptr %digits, i32 %cut, i32 0)
  %lower = call %number @number(ptr %digits, i32 %down.count, i32 %point)
  ret %number %lower
up: ; The nines at the end carry into the digit before them, which may be a new one.
  %nine = sub i32 %base, 1
  %below.nines = call i32 @trim(ptr %digits, i32 %kept, i32 %nine)
  %index = sub i32 %below.nines, 1
  %old = call i32 @digit_at(ptr %digits, i32 %count, i32 %index)
  %new = add i32 %old, 1
  %byte = trunc i32 %new to i8
  %up.count = call i32 @llvm.smax.i32(i32 %below.nines, i32 1)
  %changed = sub i32 %up.count, 1
  %place = getelementptr i8, ptr %digits, i32 %changed
  store i8 %byte, ptr %place
  %gained = sub i32 %up.count, %below.nines
  %new.point = add i32 %point, %gained
  %higher = call %number @number(ptr %digits, i32 %up.count, i32 %new.point)
  ret %number %higher
}

; Writes a number with so many places, and then a suffix. %letter is that of a base, or 0.
define internal void @put_number(ptr %sink, i32 %flags, i32 %width, i32 %conversion, i32 %sign, i32 %letter,
                                 %number %n, i32 %places, ptr %suffix, i32 %suffix.size) {
entry:
  %digits = extractvalue %number %n, 0
  %count = extractvalue %number %n, 1
  %point = extractvalue %number %n, 2
  %whole = call i32 @llvm.smax.i32(i32 %point, i32 1)
  %alternate = and i32 %flags, 4
  %reasons = or i32 %alternate, %places
  %has.point = icmp ne i32 %reasons, 0
  %point.size = zext i1 %has.point to i32
  %figures = add i32 %whole, %places
  %marks = add i32 %point.size, %suffix.size
  %size = add i32 %figures, %marks
  %after = call i32 @__printf_begin(ptr %sink, i32 %flags, i32 %width, i32 %sign, i32 %letter, i32 %size)
  %from = sub i32 %point, %whole
  %to = add i32 %point, %places
  br label %digit
digit:
  %i = phi i32 [ %from, %entry ], [ %next, %test ]
  %value = call i32 @digit_at(ptr %digits, i32 %count, i32 %i)
  %character = call i32 @__printf_digit(i32 %value, i32 %conversion)
  call void @__printf_put(ptr %sink, i32 %character)
  %next = add i32 %i, 1
  %at.point = icmp eq i32 %next, %point
  %writes.point = and i1 %at.point, %has.point
  br i1 %writes.point, label %dot, label %test
dot:
  call void @__printf_put(ptr %sink, i32 46)
  br label %test
test:
  %is.done = icmp eq i32 %next, %to
  br i1 %is.done, label %done, label %digit
done:
  call void @__printf_end(ptr %sink, ptr %suffix, i32 %suffix.size, i32 %after)
  ret void
}

; Writes a number as d.ddde+dd, or with the letter of a base as 0xd.dddp+d.
define internal void @put_scientific(ptr %sink, i32 %flags, i32 %width, i32 %conversion, i32 %sign, i32 %letter,
                                     %number %n, i32 %places, i32 %exponent) {
  %buffer = alloca [8 x i8]
  store [8 x i8] c"00000000", ptr %buffer
  %end = getelementptr inbounds i8, ptr %buffer, i32 8
  %magnitude = call i32 @llvm.abs.i32(i32 %exponent, i1 false)
  %wide = zext i32 %magnitude to i64
  %spelt = call i32 @__printf_spell(ptr %end, i64 %wide, i64 10, i32 0)
  %is.decimal = icmp eq i32 %letter, 0
  %least = select i1 %is.decimal, i32 2, i32 1
  %figures = call i32 @llvm.umax.i32(i32 %spelt, i32 %least)
  %size = add i32 %figures, 2
  %back = sub i32 0, %size
  %suffix = getelementptr i8, ptr %end, i32 %back
  %capital = select i1 %is.decimal, i32 69, i32 80 ; E or P
  %case = and i32 %conversion, 32
  %mark = or i32 %capital, %case
  %mark.byte = trunc i32 %mark to i8
  store i8 %mark.byte, ptr %suffix
  %is.negative = icmp slt i32 %exponent, 0
  %sign.byte = select i1 %is.negative, i8 45, i8 43
  %sign.place = getelementptr i8, ptr %suffix, i32 1
  store i8 %sign.byte, ptr %sign.place
  %one.whole = insertvalue %number %n, i32 1, 2
  call void @put_number(ptr %sink, i32 %flags, i32 %width, i32 %conversion, i32 %sign, i32 %letter,
                        %number %one.whole, i32 %places, ptr %suffix, i32 %size)
  ret void
}

; %g has so many significant digits, in whichever style suits the exponent. Without "#" it drops the zeros at the end.
define internal void @put_general(ptr %sink, i32 %flags, i32 %width, i32 %conversion, i32 %sign, %number %exact, i32 %precision) {
  %significant = call i32 @llvm.smax.i32(i32 %precision, i32 1)
  %n = call %number @round(%number %exact, i32 %significant, i32 10)
  %count = extractvalue %number %n, 1
  %point = extractvalue %number %n, 2
  %alternate = and i32 %flags, 4
  %keeps.zeros = icmp ne i32 %alternate, 0
  %shown = select i1 %keeps.zeros, i32 %significant, i32 %count
  %exponent = sub i32 %point, 1
  %is.tiny = icmp slt i32 %exponent, -4
  %is.huge = icmp sge i32 %exponent, %significant
  %is.scientific = or i1 %is.tiny, %is.huge
  %whole = select i1 %is.scientific, i32 1, i32 %point
  %beyond = sub i32 %shown, %whole
  %places = call i32 @llvm.smax.i32(i32 %beyond, i32 0)
  br i1 %is.scientific, label %scientific, label %fixed
scientific:
  call void @put_scientific(ptr %sink, i32 %flags, i32 %width, i32 %conversion, i32 %sign, i32 0, %number %n, i32 %places, i32 %exponent)
  ret void
fixed:
  call void @put_number(ptr %sink, i32 %flags, i32 %width, i32 %conversion, i32 %sign, i32 0, %number %n, i32 %places, ptr null, i32 0)
  ret void
}

@specials = private constant [12 x i8] c"INFNANinfnan"

; %bits has the fraction in its low 112 bits, the exponent above that, and the sign at the top. %bias tells a double from a long double.
define void @__printf_float(ptr %sink, i32 %flags, i32 %width, i32 %precision, i32 %conversion, i128 %bits, i32 %bias) {
  %buffer = alloca [11600 x i8] ; a long double has at most 11,563 significant digits
  %end = getelementptr inbounds i8, ptr %buffer, i32 11600
  %is.negative = icmp slt i128 %bits, 0
  %sign = call i32 @__printf_sign(i32 %flags, i1 %is.negative)
  %fraction = and i128 %bits, u0x0000ffffffffffffffffffffffffffff
  %wide.top = lshr i128 %bits, 112
  %top = trunc i128 %wide.top to i32
  %twice.bias = shl i32 %bias, 1
  %all.ones = or i32 %twice.bias, 1
  %field = and i32 %top, %all.ones
  %case = and i32 %conversion, 32
  %is.special = icmp eq i32 %field, %all.ones
  br i1 %is.special, label %special, label %finite
special:
  %is.nan = icmp ne i128 %fraction, 0
  %is.lower = icmp ne i32 %case, 0
  %row = zext i1 %is.lower to i32
  %column = zext i1 %is.nan to i32
  %name = getelementptr [2 x [3 x i8]], ptr @specials, i32 %row, i32 %column
  call void @__printf_text(ptr %sink, i32 %flags, i32 %width, i32 %sign, ptr %name, i32 3)
  ret void
finite:
  %is.normal = icmp ne i32 %field, 0
  %unit = select i1 %is.normal, i128 u0x00010000000000000000000000000000, i128 0
  %significand = or i128 %fraction, %unit
  %biased = call i32 @llvm.umax.i32(i32 %field, i32 1)
  %log = sub i32 %biased, %bias
  %has.precision = icmp sge i32 %precision, 0
  %style = or i32 %conversion, 32
  %is.hexadecimal = icmp eq i32 %style, 97
  br i1 %is.hexadecimal, label %hexadecimal, label %decimal

hexadecimal: ; Without a precision it has the places that it needs.
  %nibbles = call %number @to_hexadecimal(ptr %end, i128 %significand)
  %most.places = select i1 %has.precision, i32 %precision, i32 28
  %hex.kept = add i32 %most.places, 1
  %hex = call %number @round(%number %nibbles, i32 %hex.kept, i32 16)
  %hex.count = extractvalue %number %hex, 1
  %needed = call i32 @llvm.usub.sat.i32(i32 %hex.count, i32 1)
  %hex.places = select i1 %has.precision, i32 %precision, i32 %needed
  %is.zero = icmp eq i128 %significand, 0
  %hex.exponent = select i1 %is.zero, i32 0, i32 %log
  %letter = or i32 %case, 88
  call void @put_scientific(ptr %sink, i32 %flags, i32 %width, i32 %conversion, i32 %sign, i32 %letter, %number %hex, i32 %hex.places, i32 %hex.exponent)
  ret void

decimal:
  %unit.log = sub i32 %log, 112
  %exact = call %number @to_decimal(ptr %end, i128 %significand, i32 %unit.log)
  %places = select i1 %has.precision, i32 %precision, i32 6
  switch i32 %style, label %general [
    i32 101, label %scientific
    i32 102, label %fixed
  ]
general:
  call void @put_general(ptr %sink, i32 %flags, i32 %width, i32 %conversion, i32 %sign, %number %exact, i32 %places)
  ret void
scientific:
  %significant = add i32 %places, 1
  %e = call %number @round(%number %exact, i32 %significant, i32 10)
  %e.point = extractvalue %number %e, 2
  %exponent = sub i32 %e.point, 1
  call void @put_scientific(ptr %sink, i32 %flags, i32 %width, i32 %conversion, i32 %sign, i32 0, %number %e, i32 %places, i32 %exponent)
  ret void
fixed:
  %point = extractvalue %number %exact, 2
  %kept = add i32 %point, %places
  %f = call %number @round(%number %exact, i32 %kept, i32 10)
  call void @put_number(ptr %sink, i32 %flags, i32 %width, i32 %conversion, i32 %sign, i32 0, %number %f, i32 %places, ptr null, i32 0)
  ret void
}
