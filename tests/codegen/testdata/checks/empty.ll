; A value with no bits, such as a language's unit, takes no register and no memory.

define {} @unit({} %u, ptr %p, [0 x i8] %none, i64 %n) noinline {
  store i64 %n, ptr %p
  %r = load {}, ptr %p
  ret {} %r
}

define void @run() {
entry:
  %p = alloca { {}, i64, [0 x double] }
  br label %loop
loop:
  %u = phi {} [ zeroinitializer, %entry ], [ %next, %loop ]
  %n = phi i64 [ 0, %entry ], [ %more, %loop ]
  %more = add i64 %n, 1
  %next = call {} @unit({} %u, ptr %p, [0 x i8] poison, i64 %more)
  store {} %next, ptr %p
  %again = icmp ult i64 %more, 3
  br i1 %again, label %loop, label %done
done:
  %whole = load { {}, i64, [0 x double] }, ptr %p
  %a = extractvalue { {}, i64, [0 x double] } %whole, 1
  call void @expect(i64 %a, i64 3)
  ret void
}
