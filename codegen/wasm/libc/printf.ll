; The printf family, with every conversion of C but %n and wide characters. printf_float.ll has those of floating point.
;
; The flags of a conversion are bits: 1 for "-", 2 for "0", 4 for "#", 8 for "+" and 16 for a space.
; A precision that is negative was not given.

; Output goes to a buffer. One with a stream is emptied into that when it is full; one without drops the rest.
%sink = type {
  ptr, ; 0: the buffer
  i32, ; 1: its size
  i32, ; 2: how much of it is used
  i32, ; 3: the count of all bytes so far
  ptr, ; 4: the stream, or null
  i32  ; 5: -1 after a failure, and otherwise 0
}

@stdout = external constant ptr
@stderr = external constant ptr
declare i32 @__write_all(ptr, ptr, i32)
declare i32 @strnlen(ptr, i32)
declare void @abort()
declare void @__printf_float(ptr, i32, i32, i32, i32, i128, i32)

define internal void @fail(ptr %sink) {
  %failure = getelementptr inbounds %sink, ptr %sink, i32 0, i32 5
  store i32 -1, ptr %failure
  ret void
}

; Returns whether there is a stream, and so whether the buffer is now empty.
define internal i1 @flush(ptr %sink) {
  %state = load %sink, ptr %sink
  %stream = extractvalue %sink %state, 4
  %has.stream = icmp ne ptr %stream, null
  br i1 %has.stream, label %write, label %done
write:
  %buffer = extractvalue %sink %state, 0
  %used = extractvalue %sink %state, 2
  %written = call i32 @__write_all(ptr %stream, ptr %buffer, i32 %used)
  %used.field = getelementptr inbounds %sink, ptr %sink, i32 0, i32 2
  store i32 0, ptr %used.field
  %is.whole = icmp eq i32 %written, %used
  br i1 %is.whole, label %done, label %fail
fail:
  call void @fail(ptr %sink)
  br label %done
done:
  ret i1 %has.stream
}

define void @__printf_put(ptr %sink, i32 %character) {
entry:
  %state = load %sink, ptr %sink
  %total = extractvalue %sink %state, 3
  %new.total = add i32 %total, 1
  %total.field = getelementptr inbounds %sink, ptr %sink, i32 0, i32 3
  store i32 %new.total, ptr %total.field
  %size = extractvalue %sink %state, 1
  %used = extractvalue %sink %state, 2
  %is.full = icmp eq i32 %used, %size
  br i1 %is.full, label %flush, label %store
flush:
  %is.empty = call i1 @flush(ptr %sink)
  br i1 %is.empty, label %store, label %done
store:
  %index = phi i32 [ %used, %entry ], [ 0, %flush ]
  %buffer = extractvalue %sink %state, 0
  %place = getelementptr i8, ptr %buffer, i32 %index
  %byte = trunc i32 %character to i8
  store i8 %byte, ptr %place
  %new.used = add i32 %index, 1
  %used.field = getelementptr inbounds %sink, ptr %sink, i32 0, i32 2
  store i32 %new.used, ptr %used.field
  br label %done
done:
  ret void
}

; Writes %count bytes that are %stride apart, or nothing if the count is negative.
define internal void @put_bytes(ptr %sink, ptr %bytes, i32 %stride, i32 %count) {
entry:
  br label %test
test:
  %place = phi ptr [ %bytes, %entry ], [ %next, %put ]
  %left = phi i32 [ %count, %entry ], [ %still.left, %put ]
  %has.more = icmp sgt i32 %left, 0
  br i1 %has.more, label %put, label %done
put:
  %byte = load i8, ptr %place
  %character = zext i8 %byte to i32
  call void @__printf_put(ptr %sink, i32 %character)
  %next = getelementptr i8, ptr %place, i32 %stride
  %still.left = sub i32 %left, 1
  br label %test
done:
  ret void
}

@space = private constant [1 x i8] c" "
@zero = private constant [1 x i8] c"0"

define internal i1 @has(i32 %flags, i32 %flag) {
  %bit = and i32 %flags, %flag
  %is.set = icmp ne i32 %bit, 0
  ret i1 %is.set
}

; The sign that a number is written with, or 0.
define i32 @__printf_sign(i32 %flags, i1 %is.negative) {
  %wants.plus = call i1 @has(i32 %flags, i32 8)
  %wants.space = call i1 @has(i32 %flags, i32 16)
  %blank = select i1 %wants.space, i32 32, i32 0
  %positive = select i1 %wants.plus, i32 43, i32 %blank
  %sign = select i1 %is.negative, i32 45, i32 %positive
  ret i32 %sign
}

; Writes what precedes a body of some size: spaces, a sign, "0" and the letter of a base, and zeros.
; The sign and the letter may be 0, for none. Returns the count of spaces that follow the body.
define i32 @__printf_begin(ptr %sink, i32 %flags, i32 %width, i32 %sign, i32 %letter, i32 %size) {
  %prefix = alloca [4 x i8]
  %letter.bits = shl i32 %letter, 16
  %base.bits = or i32 %letter.bits, u0x3000
  %prefix.bits = or i32 %base.bits, %sign
  store i32 %prefix.bits, ptr %prefix
  %has.no.sign = icmp eq i32 %sign, 0
  %has.base = icmp ne i32 %letter, 0
  %from = zext i1 %has.no.sign to i32
  %to = select i1 %has.base, i32 3, i32 1
  %prefix.size = sub i32 %to, %from
  %prefix.start = getelementptr i8, ptr %prefix, i32 %from
  %whole = add i32 %prefix.size, %size
  %padding = sub i32 %width, %whole

  %is.left = call i1 @has(i32 %flags, i32 1)
  %wants.zeros = call i1 @has(i32 %flags, i32 2)
  %after = select i1 %is.left, i32 %padding, i32 0
  %before = sub i32 %padding, %after
  %zeros = select i1 %wants.zeros, i32 %before, i32 0
  %spaces = sub i32 %before, %zeros
  call void @put_bytes(ptr %sink, ptr @space, i32 0, i32 %spaces)
  call void @put_bytes(ptr %sink, ptr %prefix.start, i32 1, i32 %prefix.size)
  call void @put_bytes(ptr %sink, ptr @zero, i32 0, i32 %zeros)
  ret i32 %after
}

; Writes the last text of a body, and the spaces after it.
define void @__printf_end(ptr %sink, ptr %text, i32 %size, i32 %spaces) {
  call void @put_bytes(ptr %sink, ptr %text, i32 1, i32 %size)
  call void @put_bytes(ptr %sink, ptr @space, i32 0, i32 %spaces)
  ret void
}

define void @__printf_text(ptr %sink, i32 %flags, i32 %width, i32 %sign, ptr %text, i32 %size) {
  %without.zeros = and i32 %flags, -3
  %after = call i32 @__printf_begin(ptr %sink, i32 %without.zeros, i32 %width, i32 %sign, i32 0, i32 %size)
  call void @__printf_end(ptr %sink, ptr %text, i32 %size, i32 %after)
  ret void
}

; A digit, in the case of a conversion's letter.
define i32 @__printf_digit(i32 %value, i32 %conversion) {
  %is.decimal = icmp ult i32 %value, 10
  %case = and i32 %conversion, 32
  %letters = add i32 %case, 55 ; "A", less 10
  %first = select i1 %is.decimal, i32 48, i32 %letters
  %character = add i32 %first, %value
  ret i32 %character
}

; Spells a number backwards from %end, and returns the count of its digits. Zero has none.
define i32 @__printf_spell(ptr %end, i64 %n, i64 %base, i32 %conversion) {
entry:
  br label %test
test:
  %rest = phi i64 [ %n, %entry ], [ %higher, %digit ]
  %count = phi i32 [ 0, %entry ], [ %new.count, %digit ]
  %is.done = icmp eq i64 %rest, 0
  br i1 %is.done, label %done, label %digit
digit:
  %higher = udiv i64 %rest, %base
  %taken = mul i64 %higher, %base
  %wide.value = sub i64 %rest, %taken
  %value = trunc i64 %wide.value to i32
  %character = call i32 @__printf_digit(i32 %value, i32 %conversion)
  %byte = trunc i32 %character to i8
  %back = xor i32 %count, -1
  %place = getelementptr i8, ptr %end, i32 %back
  store i8 %byte, ptr %place
  %new.count = add i32 %count, 1
  br label %test
done:
  ret i32 %count
}

define internal void @put_integer(ptr %sink, i32 %flags, i32 %width, i32 %precision, i32 %conversion, i32 %sign, i64 %n, i64 %base) {
  %buffer = alloca [24 x i8]
  %end = getelementptr inbounds i8, ptr %buffer, i32 24
  %size = call i32 @__printf_spell(ptr %end, i64 %n, i64 %base, i32 %conversion)
  %back = sub i32 0, %size
  %text = getelementptr i8, ptr %end, i32 %back

  ; "#" puts a zero before an octal number, and "0x" before a hexadecimal one that is not zero.
  %is.alternate = call i1 @has(i32 %flags, i32 4)
  %is.octal = icmp eq i64 %base, 8
  %is.hexadecimal = icmp eq i64 %base, 16
  %is.nonzero = icmp ne i64 %n, 0
  %needs.zero = and i1 %is.alternate, %is.octal
  %can.have.letter = and i1 %is.hexadecimal, %is.nonzero
  %needs.letter = and i1 %is.alternate, %can.have.letter
  %letter = select i1 %needs.letter, i32 %conversion, i32 0

  %has.precision = icmp sge i32 %precision, 0
  %least.digits = select i1 %has.precision, i32 %precision, i32 1
  %missing = sub i32 %least.digits, %size
  %least.zeros = zext i1 %needs.zero to i32
  %zeros = call i32 @llvm.smax.i32(i32 %missing, i32 %least.zeros)
  %without.zeros = and i32 %flags, -3
  %padding.flags = select i1 %has.precision, i32 %without.zeros, i32 %flags
  %body = add i32 %zeros, %size
  %after = call i32 @__printf_begin(ptr %sink, i32 %padding.flags, i32 %width, i32 %sign, i32 %letter, i32 %body)
  call void @put_bytes(ptr %sink, ptr @zero, i32 0, i32 %zeros)
  call void @__printf_end(ptr %sink, ptr %text, i32 %size, i32 %after)
  ret void
}

; The format is read through a cursor, which is the address of a pointer into it.

define internal i32 @peek(ptr %cursor) {
  %place = load ptr, ptr %cursor
  %byte = load i8, ptr %place
  %character = zext i8 %byte to i32
  ret i32 %character
}

define internal void @advance(ptr %cursor) {
  %place = load ptr, ptr %cursor
  %next = getelementptr i8, ptr %place, i32 1
  store ptr %next, ptr %cursor
  ret void
}

define internal i32 @read_flags(ptr %cursor) {
entry:
  br label %next
next:
  %flags = phi i32 [ 0, %entry ], [ %more, %set ]
  %character = call i32 @peek(ptr %cursor)
  switch i32 %character, label %done [
    i32 45, label %minus
    i32 48, label %zero
    i32 35, label %hash
    i32 43, label %plus
    i32 32, label %space
    i32 39, label %set ; "'" groups digits, which the C locale does not
  ]
minus: br label %set
zero:  br label %set
hash:  br label %set
plus:  br label %set
space: br label %set
set:
  %flag = phi i32 [ 1, %minus ], [ 2, %zero ], [ 4, %hash ], [ 8, %plus ], [ 16, %space ], [ 0, %next ]
  %more = or i32 %flags, %flag
  call void @advance(ptr %cursor)
  br label %next
done:
  ret i32 %flags
}

; A width or a precision: digits, or "*" for an argument.
define internal i32 @read_count(ptr %cursor, ptr %arguments) {
entry:
  %first = call i32 @peek(ptr %cursor)
  %is.star = icmp eq i32 %first, 42
  br i1 %is.star, label %star, label %test
star:
  call void @advance(ptr %cursor)
  %given = va_arg ptr %arguments, i32
  ret i32 %given
test:
  %count = phi i32 [ 0, %entry ], [ %more, %digit ]
  %character = call i32 @peek(ptr %cursor)
  %value = sub i32 %character, 48
  %is.digit = icmp ult i32 %value, 10
  br i1 %is.digit, label %digit, label %done
digit:
  call void @advance(ptr %cursor)
  %tens = mul i32 %count, 10
  %more = add i32 %tens, %value
  br label %test
done:
  ret i32 %count
}

define internal i32 @read_precision(ptr %cursor, ptr %arguments) {
  %character = call i32 @peek(ptr %cursor)
  %is.point = icmp eq i32 %character, 46
  br i1 %is.point, label %given, label %none
given:
  call void @advance(ptr %cursor)
  %precision = call i32 @read_count(ptr %cursor, ptr %arguments)
  ret i32 %precision
none:
  ret i32 -1
}

; The length modifier, as steps from an int: -2 for hh, -1 for h, 1 for l, and 2 for ll, j and L.
define internal i32 @read_length(ptr %cursor) {
entry:
  br label %next
next:
  %length = phi i32 [ 0, %entry ], [ %new.length, %step ]
  %character = call i32 @peek(ptr %cursor)
  switch i32 %character, label %done [
    i32 104, label %short  ; h
    i32 108, label %long   ; l
    i32 106, label %widest ; j
    i32 76, label %widest  ; L
    i32 122, label %size   ; z
    i32 116, label %size   ; t
  ]
short:  br label %step
long:   br label %step
widest: br label %step
size:   br label %step
step:
  %change = phi i32 [ -1, %short ], [ 1, %long ], [ 2, %widest ], [ 0, %size ]
  %new.length = add i32 %length, %change
  call void @advance(ptr %cursor)
  br label %next
done:
  ret i32 %length
}

define internal i64 @read_integer(ptr %arguments, i32 %length, i1 %is.signed) {
  %is.wide = icmp sge i32 %length, 2
  br i1 %is.wide, label %wide, label %narrow
wide:
  %whole = va_arg ptr %arguments, i64
  ret i64 %whole
narrow:
  %word = va_arg ptr %arguments, i32
  %is.char = icmp slt i32 %length, -1
  %is.short = icmp slt i32 %length, 0
  %spare.if.short = select i1 %is.char, i64 56, i64 48
  %spare = select i1 %is.short, i64 %spare.if.short, i64 32
  %extended = zext i32 %word to i64
  %high = shl i64 %extended, %spare
  %signed = ashr i64 %high, %spare
  %unsigned = lshr i64 %high, %spare
  %n = select i1 %is.signed, i64 %signed, i64 %unsigned
  ret i64 %n
}

@null.text = private constant [7 x i8] c"(null)\00"

; Does the conversion after a "%", and leaves the cursor at its letter. Returns whether it is one that is known.
define internal i1 @convert(ptr %sink, ptr %cursor, ptr %arguments) {
entry:
  %given.flags = call i32 @read_flags(ptr %cursor)
  %signed.width = call i32 @read_count(ptr %cursor, ptr %arguments)
  %width = call i32 @llvm.abs.i32(i32 %signed.width, i1 false)
  %left.flag = lshr i32 %signed.width, 31
  %flags = or i32 %given.flags, %left.flag
  %precision = call i32 @read_precision(ptr %cursor, ptr %arguments)
  %length = call i32 @read_length(ptr %cursor)
  %is.plain = icmp eq i32 %length, 0
  %conversion = call i32 @peek(ptr %cursor)
  switch i32 %conversion, label %unknown [
    i32 100, label %signed  i32 105, label %signed ; d i
    i32 117, label %unsigned                       ; u
    i32 111, label %octal                          ; o
    i32 120, label %hex     i32 88, label %hex     ; x X
    i32 112, label %pointer                        ; p
    i32 97, label %real     i32 65, label %real    ; a A
    i32 101, label %real    i32 69, label %real    ; e E
    i32 102, label %real    i32 70, label %real    ; f F
    i32 103, label %real    i32 71, label %real    ; g G
    i32 115, label %string                         ; s
    i32 99, label %character                       ; c
    i32 37, label %percent
  ]
signed:
  %integer = call i64 @read_integer(ptr %arguments, i32 %length, i1 true)
  %is.negative = icmp slt i64 %integer, 0
  %sign = call i32 @__printf_sign(i32 %flags, i1 %is.negative)
  %size = call i64 @llvm.abs.i64(i64 %integer, i1 false)
  call void @put_integer(ptr %sink, i32 %flags, i32 %width, i32 %precision, i32 %conversion, i32 %sign, i64 %size, i64 10)
  ret i1 true
octal: br label %unsigned
hex:   br label %unsigned
unsigned:
  %base = phi i64 [ 10, %entry ], [ 8, %octal ], [ 16, %hex ]
  %natural = call i64 @read_integer(ptr %arguments, i32 %length, i1 false)
  call void @put_integer(ptr %sink, i32 %flags, i32 %width, i32 %precision, i32 %conversion, i32 0, i64 %natural, i64 %base)
  ret i1 true
pointer: ; as %#x
  %address = call i64 @read_integer(ptr %arguments, i32 0, i1 false)
  %alternate = or i32 %flags, 4
  call void @put_integer(ptr %sink, i32 %alternate, i32 %width, i32 %precision, i32 120, i32 0, i64 %address, i64 16)
  ret i1 true
real:
  %is.quad = icmp sge i32 %length, 2
  br i1 %is.quad, label %quad, label %double
quad:
  %x = va_arg ptr %arguments, fp128
  %quad.bits = bitcast fp128 %x to i128
  call void @__printf_float(ptr %sink, i32 %flags, i32 %width, i32 %precision, i32 %conversion, i128 %quad.bits, i32 16383)
  ret i1 true
double:
  %double.bits = va_arg ptr %arguments, i64
  %extended = sext i64 %double.bits to i128
  %aligned = shl i128 %extended, 60
  call void @__printf_float(ptr %sink, i32 %flags, i32 %width, i32 %precision, i32 %conversion, i128 %aligned, i32 1023)
  ret i1 true
string:
  br i1 %is.plain, label %narrow.string, label %unknown
narrow.string:
  %given = va_arg ptr %arguments, ptr
  %is.null = icmp eq ptr %given, null
  %text = select i1 %is.null, ptr @null.text, ptr %given
  %text.size = call i32 @strnlen(ptr %text, i32 %precision)
  call void @__printf_text(ptr %sink, i32 %flags, i32 %width, i32 0, ptr %text, i32 %text.size)
  ret i1 true
character:
  br i1 %is.plain, label %narrow.character, label %unknown
narrow.character:
  %slot = alloca i32
  %code = va_arg ptr %arguments, i32
  store i32 %code, ptr %slot
  call void @__printf_text(ptr %sink, i32 %flags, i32 %width, i32 0, ptr %slot, i32 1)
  ret i1 true
percent:
  call void @__printf_put(ptr %sink, i32 37)
  ret i1 true
unknown:
  ret i1 false
}

; Formats into a buffer, which is emptied into the stream if there is one. Returns the count of bytes, or -1, and how many the buffer has.
define internal { i32, i32 } @format(ptr %buffer, i32 %size, ptr %stream, ptr %format, ptr %list) {
  %sink = alloca %sink
  %with.buffer = insertvalue %sink zeroinitializer, ptr %buffer, 0
  %with.size = insertvalue %sink %with.buffer, i32 %size, 1
  %with.stream = insertvalue %sink %with.size, ptr %stream, 4
  store %sink %with.stream, ptr %sink
  %cursor = alloca ptr
  store ptr %format, ptr %cursor
  %arguments = alloca ptr
  store ptr %list, ptr %arguments
  br label %read
read:
  %character = call i32 @peek(ptr %cursor)
  switch i32 %character, label %literal [
    i32 0, label %done
    i32 37, label %conversion
  ]
literal:
  call void @__printf_put(ptr %sink, i32 %character)
  br label %next
conversion:
  call void @advance(ptr %cursor)
  %is.known = call i1 @convert(ptr %sink, ptr %cursor, ptr %arguments)
  br i1 %is.known, label %next, label %fail
next:
  call void @advance(ptr %cursor)
  br label %read
fail:
  call void @fail(ptr %sink)
  br label %done
done:
  call i1 @flush(ptr %sink)
  %state = load %sink, ptr %sink
  %used = extractvalue %sink %state, 2
  %total = extractvalue %sink %state, 3
  %failure = extractvalue %sink %state, 5
  %count = or i32 %total, %failure
  %first = insertvalue { i32, i32 } poison, i32 %count, 0
  %both = insertvalue { i32, i32 } %first, i32 %used, 1
  ret { i32, i32 } %both
}

define i32 @vfprintf(ptr %stream, ptr %format, ptr %list) {
  %buffer = alloca [512 x i8]
  %counts = call { i32, i32 } @format(ptr %buffer, i32 512, ptr %stream, ptr %format, ptr %list)
  %count = extractvalue { i32, i32 } %counts, 0
  ret i32 %count
}

define i32 @vsnprintf(ptr %buffer, i32 %size, ptr %format, ptr %list) {
  %room = call i32 @llvm.usub.sat.i32(i32 %size, i32 1)
  %counts = call { i32, i32 } @format(ptr %buffer, i32 %room, ptr null, ptr %format, ptr %list)
  %has.room = icmp ne i32 %size, 0
  br i1 %has.room, label %terminate, label %done
terminate:
  %used = extractvalue { i32, i32 } %counts, 1
  %end = getelementptr i8, ptr %buffer, i32 %used
  store i8 0, ptr %end
  br label %done
done:
  %count = extractvalue { i32, i32 } %counts, 0
  ret i32 %count
}

define i32 @vprintf(ptr %format, ptr %list) {
  %stream = load ptr, ptr @stdout
  %count = call i32 @vfprintf(ptr %stream, ptr %format, ptr %list)
  ret i32 %count
}

define i32 @vsprintf(ptr %buffer, ptr %format, ptr %list) {
  %count = call i32 @vsnprintf(ptr %buffer, i32 -1, ptr %format, ptr %list)
  ret i32 %count
}

define i32 @printf(ptr %format, ...) {
  %slot = alloca ptr
  call void @llvm.va_start.p0(ptr %slot)
  %list = load ptr, ptr %slot
  %count = call i32 @vprintf(ptr %format, ptr %list)
  ret i32 %count
}

define i32 @fprintf(ptr %stream, ptr %format, ...) {
  %slot = alloca ptr
  call void @llvm.va_start.p0(ptr %slot)
  %list = load ptr, ptr %slot
  %count = call i32 @vfprintf(ptr %stream, ptr %format, ptr %list)
  ret i32 %count
}

define i32 @sprintf(ptr %buffer, ptr %format, ...) {
  %slot = alloca ptr
  call void @llvm.va_start.p0(ptr %slot)
  %list = load ptr, ptr %slot
  %count = call i32 @vsprintf(ptr %buffer, ptr %format, ptr %list)
  ret i32 %count
}

define i32 @snprintf(ptr %buffer, i32 %size, ptr %format, ...) {
  %slot = alloca ptr
  call void @llvm.va_start.p0(ptr %slot)
  %list = load ptr, ptr %slot
  %count = call i32 @vsnprintf(ptr %buffer, i32 %size, ptr %format, ptr %list)
  ret i32 %count
}

@assertion = private constant [33 x i8] c"%s:%d: %s: assertion failed: %s\0A\00"

define void @__assert_fail(ptr %condition, ptr %file, i32 %line, ptr %function) {
  %stream = load ptr, ptr @stderr
  call i32 (ptr, ptr, ...) @fprintf(ptr %stream, ptr @assertion, ptr %file, i32 %line, ptr %function, ptr %condition)
  call void @abort()
  unreachable
}
