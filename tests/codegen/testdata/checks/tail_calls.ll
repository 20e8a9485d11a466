; Each of these chains would overflow the stack if a call in it kept its frame.

%triple = type { i64, i64, i64 }

define tailcc i128 @wide(i64 %n, i128 %sum) {
  %end = icmp eq i64 %n, 0
  br i1 %end, label %done, label %more
more:
  %m = sub i64 %n, 1
  %s = add i128 %sum, 18446744073709551616
  %r = tail call tailcc i128 @wide(i64 %m, i128 %s)
  ret i128 %r
done:
  ret i128 %sum
}

; The results change places, so this call is not the last thing that it does.
define { i64, i64 } @swapped(i64 %a, i64 %b) {
  %r = tail call { i64, i64 } @pair(i64 %a, i64 %b)
  %x = extractvalue { i64, i64 } %r, 0
  %y = extractvalue { i64, i64 } %r, 1
  %s = insertvalue { i64, i64 } poison, i64 %y, 0
  %t = insertvalue { i64, i64 } %s, i64 %x, 1
  ret { i64, i64 } %t
}

define { i64, i64 } @pair(i64 %a, i64 %b) {
  %s = insertvalue { i64, i64 } poison, i64 %a, 0
  %t = insertvalue { i64, i64 } %s, i64 %b, 1
  ret { i64, i64 } %t
}

define tailcc void @through.memory(ptr sret(%triple) %out, i64 %n) {
  %end = icmp eq i64 %n, 0
  br i1 %end, label %done, label %more
more:
  %m = sub i64 %n, 1
  tail call tailcc void @through.memory(ptr sret(%triple) %out, i64 %m)
  ret void
done:
  store i64 5, ptr %out
  ret void
}

; These two have different numbers of arguments on the stack.
define tailcc i64 @few(i64 %n, i64 %sum) {
  %end = icmp eq i64 %n, 0
  br i1 %end, label %done, label %more
more:
  %r = musttail call tailcc i64 @many(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %n, i64 %sum, i64 3, [24 x i64] zeroinitializer)
  ret i64 %r
done:
  ret i64 %sum
}

define tailcc i64 @many(i64, i64, i64, i64, i64, i64, i64, i64, i64 %n, i64 %sum, i64 %step, [24 x i64]) {
  %m = sub i64 %n, 1
  %s = add i64 %sum, %step
  %r = musttail call tailcc i64 @few(i64 %m, i64 %s)
  ret i64 %r
}

; The copies change places each time.
define i64 @exchange(i64 %n, ptr byval(%triple) %a, ptr byval(%triple) %b) {
  %end = icmp eq i64 %n, 0
  br i1 %end, label %done, label %more
more:
  %m = sub i64 %n, 1
  %r = musttail call i64 @exchange(i64 %m, ptr byval(%triple) %b, ptr byval(%triple) %a)
  ret i64 %r
done:
  %last = getelementptr %triple, ptr %a, i32 0, i32 2
  %v = load i64, ptr %last
  ret i64 %v
}

@first = constant %triple { i64 1, i64 2, i64 3 }
@second = constant %triple { i64 4, i64 5, i64 6 }

define void @run() {
  %w = call tailcc i128 @wide(i64 2000000, i128 0)
  %high = lshr i128 %w, 64
  %a = trunc i128 %high to i64
  call void @expect(i64 %a, i64 2000000)

  %s = call { i64, i64 } @swapped(i64 1, i64 2)
  %b = extractvalue { i64, i64 } %s, 0
  call void @expect(i64 %b, i64 2)

  %out = alloca %triple
  call tailcc void @through.memory(ptr sret(%triple) %out, i64 2000000)
  %c = load i64, ptr %out
  call void @expect(i64 %c, i64 5)

  %d = call i64 @exchange(i64 2000001, ptr byval(%triple) @first, ptr byval(%triple) @second)
  call void @expect(i64 %d, i64 6)

  %e = call tailcc i64 @few(i64 2000000, i64 0)
  call void @expect(i64 %e, i64 6000000)
  ret void
}
