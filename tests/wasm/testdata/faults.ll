; Goes wrong in the way that the first letter of its argument chooses.

declare i32 @puts(ptr)
declare i32 @putchar(i32)
declare i32 @getchar()
declare ptr @malloc(i64)
declare void @abort()

@zero = global i32 0

define i32 @divide() noinline {
  %zero = load volatile i32, ptr @zero
  %r = sdiv i32 1, %zero
  ret i32 %r
}

define i32 @recurse(i32 %n) noinline {
  %r = call i32 @recurse(i32 %n)
  store volatile i32 %r, ptr @zero
  ret i32 %r
}

; It touches none of its frame.
define void @frames(ptr %outer) noinline {
  %room = alloca [4096 x i8]
  call void @frames(ptr %room)
  ret void
}

; It has no loop, and takes for ever.
define void @tree(i32 %depth) noinline {
  %done = icmp eq i32 %depth, 0
  br i1 %done, label %leaf, label %node
node:
  %less = sub i32 %depth, 1
  call void @tree(i32 %less)
  call void @tree(i32 %less)
  br label %leaf
leaf:
  ret void
}

define i32 @main(i32 %argc, ptr %argv) {
  %slot = getelementptr ptr, ptr %argv, i32 1
  %name = load ptr, ptr %slot
  %letter = load i8, ptr %name
  switch i8 %letter, label %abort [
    i8 99, label %chatter
    i8 100, label %divide
    i8 101, label %echo
    i8 102, label %frames
    i8 104, label %hoard
    i8 108, label %greet
    i8 114, label %recurse
    i8 116, label %tree
  ]
abort:
  call void @abort()
  unreachable
chatter:
  call i32 @puts(ptr %name)
  br label %chatter
divide:
  %quotient = call i32 @divide()
  ret i32 %quotient
frames:
  call void @frames(ptr null)
  ret i32 0
hoard:
  %block = call ptr @malloc(i64 100000)
  store volatile i8 1, ptr %block
  br label %hoard
greet:
  call i32 @puts(ptr %name)
  br label %loop
loop:
  br label %loop
recurse:
  %never = call i32 @recurse(i32 0)
  ret i32 %never
tree:
  call void @tree(i32 100)
  ret i32 0

; Prints the second argument, then the input, and exits with argc.
echo:
  %second = getelementptr ptr, ptr %argv, i32 2
  %text = load ptr, ptr %second
  call i32 @puts(ptr %text)
  br label %read
read:
  %c = call i32 @getchar()
  %end = icmp slt i32 %c, 0
  br i1 %end, label %exit, label %write
write:
  call i32 @putchar(i32 %c)
  br label %read
exit:
  ret i32 %argc
}
