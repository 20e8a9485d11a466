; The basics of string.h.

@memcpy = alias ptr (ptr, ptr, i32), ptr @memmove
@bcmp = alias i32 (ptr, ptr, i32), ptr @memcmp

define ptr @memmove(ptr %to, ptr %from, i32 %size) {
  call void @llvm.memmove.p0.p0.i32(ptr %to, ptr %from, i32 %size, i1 false)
  ret ptr %to
}

define ptr @memset(ptr %to, i32 %value, i32 %size) {
  %byte = trunc i32 %value to i8
  call void @llvm.memset.p0.i32(ptr %to, i8 %byte, i32 %size, i1 false)
  ret ptr %to
}

; Compares at most %size bytes, and stops after one that equals %last. No byte equals -1.
define internal i32 @compare(ptr %a, ptr %b, i32 %size, i32 %last) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %same ]
  %at.limit = icmp eq i32 %i, %size
  br i1 %at.limit, label %equal, label %load
load:
  %a.place = getelementptr i8, ptr %a, i32 %i
  %b.place = getelementptr i8, ptr %b, i32 %i
  %a.byte = load i8, ptr %a.place
  %b.byte = load i8, ptr %b.place
  %x = zext i8 %a.byte to i32
  %y = zext i8 %b.byte to i32
  %differs = icmp ne i32 %x, %y
  br i1 %differs, label %unequal, label %same
same:
  %next = add i32 %i, 1
  %at.last = icmp eq i32 %x, %last
  br i1 %at.last, label %equal, label %test
unequal:
  %difference = sub i32 %x, %y
  ret i32 %difference
equal:
  ret i32 0
}

define i32 @memcmp(ptr %a, ptr %b, i32 %size) {
  %order = call i32 @compare(ptr %a, ptr %b, i32 %size, i32 -1)
  ret i32 %order
}

define i32 @strncmp(ptr %a, ptr %b, i32 %most) {
  %order = call i32 @compare(ptr %a, ptr %b, i32 %most, i32 0)
  ret i32 %order
}

define i32 @strcmp(ptr %a, ptr %b) {
  %order = call i32 @compare(ptr %a, ptr %b, i32 -1, i32 0)
  ret i32 %order
}

; The index of the first byte that is %one or %other, or %size if there is none.
define internal i32 @find(ptr %data, i32 %size, i8 zeroext %one, i8 zeroext %other) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %load ]
  %at.limit = icmp eq i32 %i, %size
  br i1 %at.limit, label %done, label %load
load:
  %place = getelementptr i8, ptr %data, i32 %i
  %byte = load i8, ptr %place
  %next = add i32 %i, 1
  %is.one = icmp eq i8 %byte, %one
  %is.other = icmp eq i8 %byte, %other
  %found = or i1 %is.one, %is.other
  br i1 %found, label %done, label %test
done:
  ret i32 %i
}

define i32 @strnlen(ptr %text, i32 %most) {
  %length = call i32 @find(ptr %text, i32 %most, i8 zeroext 0, i8 zeroext 0)
  ret i32 %length
}

define i32 @strlen(ptr %text) {
  %length = call i32 @find(ptr %text, i32 -1, i8 zeroext 0, i8 zeroext 0)
  ret i32 %length
}

define ptr @memchr(ptr %data, i32 %value, i32 %size) {
  %byte = trunc i32 %value to i8
  %index = call i32 @find(ptr %data, i32 %size, i8 zeroext %byte, i8 zeroext %byte)
  %found = icmp ne i32 %index, %size
  %place = getelementptr i8, ptr %data, i32 %index
  %result = select i1 %found, ptr %place, ptr null
  ret ptr %result
}

define ptr @strchr(ptr %text, i32 %value) {
  %byte = trunc i32 %value to i8
  %index = call i32 @find(ptr %text, i32 -1, i8 zeroext %byte, i8 zeroext 0)
  %place = getelementptr i8, ptr %text, i32 %index
  %there = load i8, ptr %place
  %found = icmp eq i8 %there, %byte
  %result = select i1 %found, ptr %place, ptr null
  ret ptr %result
}

define ptr @strrchr(ptr %text, i32 %value) {
entry:
  %wanted = trunc i32 %value to i8
  br label %scan
scan:
  %place = phi ptr [ %text, %entry ], [ %next, %scan ]
  %before = phi ptr [ null, %entry ], [ %last, %scan ]
  %byte = load i8, ptr %place
  %matches = icmp eq i8 %byte, %wanted
  %last = select i1 %matches, ptr %place, ptr %before
  %next = getelementptr i8, ptr %place, i32 1
  %at.end = icmp eq i8 %byte, 0
  br i1 %at.end, label %done, label %scan
done:
  ret ptr %last
}

define ptr @strstr(ptr %text, ptr %part) {
entry:
  %length = call i32 @strlen(ptr %part)
  br label %try
try:
  %place = phi ptr [ %text, %entry ], [ %next, %advance ]
  %order = call i32 @compare(ptr %place, ptr %part, i32 %length, i32 0)
  %matches = icmp eq i32 %order, 0
  br i1 %matches, label %found, label %advance
advance:
  %byte = load i8, ptr %place
  %next = getelementptr i8, ptr %place, i32 1
  %at.end = icmp eq i8 %byte, 0
  br i1 %at.end, label %absent, label %try
found:
  ret ptr %place
absent:
  ret ptr null
}

define ptr @stpcpy(ptr %to, ptr %from) {
  %length = call i32 @strlen(ptr %from)
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 %length, i1 false)
  %end = getelementptr i8, ptr %to, i32 %length
  store i8 0, ptr %end
  ret ptr %end
}

define ptr @strcpy(ptr %to, ptr %from) {
  call ptr @stpcpy(ptr %to, ptr %from)
  ret ptr %to
}

define ptr @strcat(ptr %to, ptr %from) {
  %length = call i32 @strlen(ptr %to)
  %end = getelementptr i8, ptr %to, i32 %length
  call ptr @stpcpy(ptr %end, ptr %from)
  ret ptr %to
}

define ptr @strncpy(ptr %to, ptr %from, i32 %size) {
  %length = call i32 @strnlen(ptr %from, i32 %size)
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 %length, i1 false)
  %end = getelementptr i8, ptr %to, i32 %length
  %padding = sub i32 %size, %length
  call void @llvm.memset.p0.i32(ptr %end, i8 0, i32 %padding, i1 false)
  ret ptr %to
}
