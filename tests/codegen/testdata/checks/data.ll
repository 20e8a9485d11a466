; Constants in data that only a relocation can give, and variables of odd sizes.

@array = global [4 x i32] [i32 10, i32 11, i32 12, i32 13]
@third = global ptr getelementptr (i32, ptr @array, i64 2)
@before = global i64 sub (i64 ptrtoint (ptr @array to i64), i64 4)
@relative = constant [2 x i32] [i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @array to i64), i64 ptrtoint (ptr @relative to i64)) to i32)]
@packed = global <{ i8, ptr, <2 x ptr> }> <{ i8 1, ptr @array, <2 x ptr> <ptr null, ptr @third> }>
@size = global i64 ptrtoint (ptr getelementptr ({ i8, double }, ptr null, i32 1) to i64)
@bits = global <9 x i1> <i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1, i1 1>
@odd = global [2 x i65] [i65 -1, i65 2]
@empty.a = global {} zeroinitializer
@empty.b = global [0 x i8] zeroinitializer
@aligned = global i8 1, align 4096
@middle = alias i32, getelementptr (i32, ptr @array, i64 1)
@further = internal alias i32, getelementptr (i32, ptr @middle, i64 2)
@absent = extern_weak global i32
@absent.pointer = global ptr @absent
declare extern_weak void @absent.function()

@labels = constant [2 x i32] [i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@jump, %b) to i64), i64 ptrtoint (ptr blockaddress(@jump, %a) to i64)) to i32)]

define i64 @jump(i64 %n) noinline {
entry:
  %at = getelementptr i32, ptr @labels, i64 %n
  %distance = load i32, ptr %at
  %to = getelementptr i8, ptr blockaddress(@jump, %a), i32 %distance
  indirectbr ptr %to, [label %a, label %b]
a:
  br label %b
b:
  %r = phi i64 [ 1, %a ], [ 2, %entry ]
  ret i64 %r
}

define i64 @int(ptr %p) noinline {
  %v = load i32, ptr %p, align 1
  %r = sext i32 %v to i64
  ret i64 %r
}

define i64 @word(ptr %p) noinline {
  %r = load i64, ptr %p, align 1
  ret i64 %r
}

define void @run() {
  %third = load ptr, ptr @third
  %a = call i64 @int(ptr %third)
  call void @expect(i64 %a, i64 12)
  %b = call i64 @word(ptr @before)
  call void @expect(i64 %b, i64 ptrtoint (ptr getelementptr (i8, ptr @array, i64 -4) to i64))
  %target = call ptr @llvm.load.relative.i32(ptr @relative, i32 4)
  %c = call i64 @int(ptr %target)
  call void @expect(i64 %c, i64 10)
  %d = call i64 @word(ptr getelementptr (i8, ptr @packed, i64 17))
  call void @expect(i64 %d, i64 ptrtoint (ptr @third to i64))
  %e = call i64 @word(ptr @size)
  call void @expect(i64 %e, i64 16)
  %bits = load i9, ptr @bits
  %f = zext i9 %bits to i64
  call void @expect(i64 %f, i64 385)
  %g = call i64 @word(ptr getelementptr (i65, ptr @odd, i64 1))
  call void @expect(i64 %g, i64 2)
  %distinct = icmp ne ptr @empty.a, @empty.b
  %h = zext i1 %distinct to i64
  call void @expect(i64 %h, i64 1)
  %i = and i64 ptrtoint (ptr @aligned to i64), 4095
  call void @expect(i64 %i, i64 0)
  %j = call i64 @int(ptr @further)
  call void @expect(i64 %j, i64 13)
  %k = call i64 @word(ptr @absent.pointer)
  call void @expect(i64 %k, i64 0)
  call void @expect(i64 ptrtoint (ptr getelementptr (i8, ptr @absent, i64 8) to i64), i64 8)
  call void @expect(i64 ptrtoint (ptr @absent.function to i64), i64 0)
  %far = getelementptr i8, ptr getelementptr (i8, ptr @array, i64 8589934592), i64 -8589934588
  %l = call i64 @int(ptr %far)
  call void @expect(i64 %l, i64 11)
  %m = call i64 @jump(i64 0)
  call void @expect(i64 %m, i64 1)
  %n = call i64 @jump(i64 1)
  call void @expect(i64 %n, i64 2)
  ret void
}
