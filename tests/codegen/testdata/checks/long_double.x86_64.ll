; The x87 stack has eight places, and each result on it must be popped just once.

define x86_fp80 @one() noinline {
  ret x86_fp80 0xK3FFF8000000000000000
}

define x86_fp80 @handed.on() noinline {
  %r = tail call x86_fp80 @one()
  ret x86_fp80 %r
}

define { x86_fp80, x86_fp80 } @two() noinline {
  ret { x86_fp80, x86_fp80 } { x86_fp80 0xK3FFF8000000000000000, x86_fp80 0xK40008000000000000000 }
}

define void @drops.one() noinline {
  tail call x86_fp80 @one()
  ret void
}

define void @drops.two() noinline {
  tail call { x86_fp80, x86_fp80 } @two()
  ret void
}

define void @run() {
entry:
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi x86_fp80 [ 0xK00000000000000000000, %entry ], [ %more, %loop ]
  call void @drops.one()
  call void @drops.two()
  %x = call x86_fp80 @handed.on()
  %both = call { x86_fp80, x86_fp80 } @two()
  %y = extractvalue { x86_fp80, x86_fp80 } %both, 1
  %xy = fadd x86_fp80 %x, %y
  %more = fadd x86_fp80 %sum, %xy
  %next = add i32 %n, 1
  %again = icmp ult i32 %next, 20
  br i1 %again, label %loop, label %done
done:
  %total = fptosi x86_fp80 %more to i64
  call void @expect(i64 %total, i64 60)
  ret void
}
