target datalayout = "e-i64:64-ni:10:11:12:13"
declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare void @"j_push!_7"(ptr addrspace(10))
declare void @ijl_throw(ptr addrspace(10))

define i64 @julia_submit_5(ptr %task, ptr addrspace(10) %tag, i64 %n, i1 %rare, i1 %bad) !dbg !3 {
top:
  %"new::Job" = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %tag), !dbg !4
  store i64 %n, ptr addrspace(10) %"new::Job"
  br i1 %bad, label %fail, label %check
check:
  br i1 %rare, label %queue, label %done
queue:
  call void @"j_push!_7"(ptr addrspace(10) %"new::Job"), !dbg !5
  br label %done
done:
  %id = load i64, ptr addrspace(10) %"new::Job"
  ret i64 %id
fail:
  %"box::Error" = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 0, ptr addrspace(10) %tag), !dbg !8
  call void @ijl_throw(ptr addrspace(10) %"box::Error"), !dbg !8
  unreachable
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "queue.jl", directory: ".")
!3 = distinct !DISubprogram(name: "submit", file: !2, line: 9, type: !9, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 2, scope: !6, inlinedAt: !7)
!5 = !DILocation(line: 12, scope: !3)
!6 = distinct !DISubprogram(name: "Job;", file: !2, type: !9, spFlags: DISPFlagDefinition, unit: !1)
!7 = !DILocation(line: 10, scope: !3)
!8 = !DILocation(line: 11, scope: !3)
!9 = !DISubroutineType(types: !{})
