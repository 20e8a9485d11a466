; What LLVM 14 writes and later releases do not.
source_filename = "oldest.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%list = type { %list*, void (%list*)*, %holder* }
%holder = type { %list }

@head = extern_weak global %list
@table = constant { [2 x i8*] } zeroinitializer
@slot = global i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @table, i32 0, inrange i32 0, i32 1)

declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)
declare i64 @llvm.objectsize.i64.p0i8(i8*, i1, i1, i1)
declare i8* @llvm.launder.invariant.group.p0i8(i8*)
declare %list* @llvm.launder.invariant.group.p0s_lists(%list*)
declare void @llvm.dbg.value(metadata, metadata, metadata)

define i64 @copy(i8* nocapture %to, %list* %from, x86_mmx %m) argmemonly uwtable !dbg !3 {
  %kept = call %list* @llvm.launder.invariant.group.p0s_lists(%list* %from)
  %bytes = bitcast %list* %kept to i8*
  %same = call i8* @llvm.launder.invariant.group.p0i8(i8* %bytes)
  call void @llvm.dbg.value(metadata !DIArgList(i8* %same, i32 1), metadata !4, metadata !DIExpression(DW_OP_LLVM_arg, 0)), !dbg !5
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %to, i8* %same, i64 8, i1 false)
  %size = tail call i64 @llvm.objectsize.i64.p0i8(i8* nonnull %to, i1 false, i1 true, i1 false), !dbg !5, !nosanitize !{}
  callbr void asm "jmp ${1:l}", "r,i,~{cc}"(i64 %size, i8* blockaddress(@copy, %away)) to label %on [label %away]
on:
  ret i64 %size
away:
  ret i64 0
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "oldest.c", directory: "/")
!3 = distinct !DISubprogram(name: "copy", unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "same", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
