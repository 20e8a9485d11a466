; ModuleID = 'simulate'
source_filename = "simulate"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:10:11:12:13"
target triple = "x86_64-unknown-linux-gnu"

@"+Core.Float64#140" = private unnamed_addr constant ptr @"+Core.Float64#140.jit", !julia.constgv !0
@"+Main.Particle#141" = private unnamed_addr constant ptr @"+Main.Particle#141.jit", !julia.constgv !0
@jl_diverror_exception = external constant ptr
@"+Main.Escaped#142" = private unnamed_addr constant ptr @"+Main.Escaped#142.jit", !julia.constgv !0
@"_j_const#1" = private unnamed_addr constant double 0.000000e+00, align 8

@"+Main.Particle#141.jit" = private alias ptr, inttoptr (i64 140649021347152 to ptr)
@"+Main.Escaped#142.jit" = private alias ptr, inttoptr (i64 140649021348304 to ptr)
@"+Core.Float64#140.jit" = private alias ptr, inttoptr (i64 140649178884064 to ptr)

; Function Signature: simulate(Float64, Float64, Int64)
define swiftcc double @julia_simulate_138(ptr nonnull swiftself %pgcstack_arg, double %"x::Float64", double %"v::Float64", i64 signext %"steps::Int64") #0 !dbg !5 {
top:
  %pgcstack = call ptr @julia.get_pgcstack()
  call void @llvm.dbg.value(metadata double %"x::Float64", metadata !14, metadata !DIExpression()), !dbg !17
  call void @llvm.dbg.value(metadata double %"v::Float64", metadata !15, metadata !DIExpression()), !dbg !17
  call void @llvm.dbg.value(metadata i64 %"steps::Int64", metadata !16, metadata !DIExpression()), !dbg !17
  %current_task = getelementptr inbounds i8, ptr %pgcstack, i32 -152
  %ptls_field = getelementptr inbounds i8, ptr %current_task, i32 168
  %ptls_load = load ptr, ptr %ptls_field, align 8, !tbaa !18
  %0 = getelementptr inbounds i8, ptr %ptls_load, i32 16
  %safepoint = load ptr, ptr %0, align 8, !tbaa !22, !invariant.load !0
  fence syncscope("singlethread") seq_cst
  call void @julia.safepoint(ptr %safepoint), !dbg !17
  fence syncscope("singlethread") seq_cst
  %1 = fneg double %"v::Float64", !dbg !24
  %"+Main.Particle#141" = load ptr, ptr @"+Main.Particle#141", align 8, !dbg !29, !tbaa !22, !invariant.load !0, !alias.scope !31, !noalias !34, !nonnull !0, !dereferenceable !39, !align !40
  %Particle = ptrtoint ptr %"+Main.Particle#141" to i64, !dbg !29
  %2 = inttoptr i64 %Particle to ptr, !dbg !29
  %current_task1 = getelementptr inbounds i8, ptr %pgcstack, i32 -152, !dbg !29
  %3 = addrspacecast ptr %2 to ptr addrspace(10), !dbg !29
  %"new::Particle" = call noalias nonnull align 8 dereferenceable(16) ptr addrspace(10) @julia.gc_alloc_obj(ptr %current_task1, i64 16, ptr addrspace(10) %3) #9, !dbg !29
  %4 = addrspacecast ptr addrspace(10) %"new::Particle" to ptr addrspace(11), !dbg !29
  %5 = addrspacecast ptr addrspace(10) %"new::Particle" to ptr addrspace(11), !dbg !29
  store double %"x::Float64", ptr addrspace(11) %5, align 8, !dbg !29, !tbaa !41, !alias.scope !45, !noalias !46
  %6 = addrspacecast ptr addrspace(10) %"new::Particle" to ptr addrspace(11), !dbg !29
  %"new::Particle.v_ptr" = getelementptr inbounds i8, ptr addrspace(11) %6, i32 8, !dbg !29
  store double %1, ptr addrspace(11) %"new::Particle.v_ptr", align 8, !dbg !29, !tbaa !41, !alias.scope !45, !noalias !46
  %"+Main.Particle#1412" = load ptr, ptr @"+Main.Particle#141", align 8, !dbg !47, !tbaa !22, !invariant.load !0, !alias.scope !31, !noalias !34, !nonnull !0, !dereferenceable !39, !align !40
  %Particle3 = ptrtoint ptr %"+Main.Particle#1412" to i64, !dbg !47
  %7 = inttoptr i64 %Particle3 to ptr, !dbg !47
  %current_task4 = getelementptr inbounds i8, ptr %pgcstack, i32 -152, !dbg !47
  %8 = addrspacecast ptr %7 to ptr addrspace(10), !dbg !47
  %"new::Particle5" = call noalias nonnull align 8 dereferenceable(16) ptr addrspace(10) @julia.gc_alloc_obj(ptr %current_task4, i64 16, ptr addrspace(10) %8) #9, !dbg !47
  %9 = addrspacecast ptr addrspace(10) %"new::Particle5" to ptr addrspace(11), !dbg !47
  %10 = addrspacecast ptr addrspace(10) %"new::Particle5" to ptr addrspace(11), !dbg !47
  store double %"x::Float64", ptr addrspace(11) %10, align 8, !dbg !47, !tbaa !41, !alias.scope !45, !noalias !46
  %11 = addrspacecast ptr addrspace(10) %"new::Particle5" to ptr addrspace(11), !dbg !47
  %"new::Particle5.v_ptr" = getelementptr inbounds i8, ptr addrspace(11) %11, i32 8, !dbg !47
  store double %"v::Float64", ptr addrspace(11) %"new::Particle5.v_ptr", align 8, !dbg !47, !tbaa !41, !alias.scope !45, !noalias !46
  %12 = icmp sle i64 1, %"steps::Int64", !dbg !49
  %13 = xor i1 %12, true, !dbg !55
  br i1 %13, label %L7, label %L6, !dbg !55

L6:                                               ; preds = %top
  br label %L8, !dbg !55

L7:                                               ; preds = %top
  br label %L8, !dbg !63

L8:                                               ; preds = %L7, %L6
  %value_phi = phi i64 [ %"steps::Int64", %L6 ], [ 0, %L7 ]
  br label %L10, !dbg !58

L10:                                              ; preds = %L8
  br label %L11, !dbg !58

L11:                                              ; preds = %L10
  %14 = icmp slt i64 %value_phi, 1, !dbg !68
  %15 = xor i1 %14, true, !dbg !74
  br i1 %15, label %L14, label %L13, !dbg !74

L13:                                              ; preds = %L11
  br label %L15, !dbg !74

L14:                                              ; preds = %L11
  br label %L15, !dbg !74

L15:                                              ; preds = %L14, %L13
  %value_phi6 = phi i8 [ 1, %L13 ], [ 0, %L14 ]
  %value_phi7 = phi i64 [ 1, %L14 ], [ undef, %L13 ]
  %value_phi8 = phi i64 [ 1, %L14 ], [ undef, %L13 ]
  %16 = trunc i8 %value_phi6 to i1, !dbg !62
  %17 = xor i1 %16, true, !dbg !62
  %18 = xor i1 %17, true, !dbg !62
  br i1 %18, label %L44, label %L15.L20_crit_edge, !dbg !62

L15.L20_crit_edge:                                ; preds = %L15
  br label %L20, !dbg !74

L20:                                              ; preds = %L15.L20_crit_edge, %L43
  %value_phi9 = phi i64 [ %value_phi7, %L15.L20_crit_edge ], [ %value_phi12, %L43 ]
  %value_phi10 = phi i64 [ %value_phi8, %L15.L20_crit_edge ], [ %value_phi13, %L43 ]
  %jl_diverror_exception = load ptr, ptr @jl_diverror_exception, align 8, !dbg !75, !tbaa !22, !invariant.load !0, !alias.scope !31, !noalias !34, !nonnull !0
  br i1 true, label %pass, label %fail, !dbg !75

L26:                                              ; preds = %after_srem
  br label %L28, !dbg !74

L27:                                              ; preds = %after_srem
  br label %L28, !dbg !74

L28:                                              ; preds = %L27, %L26
  %value_phi11 = phi ptr addrspace(10) [ %"new::Particle", %L26 ], [ %"new::Particle5", %L27 ]
  %19 = addrspacecast ptr addrspace(10) %value_phi11 to ptr addrspace(11), !dbg !80
  %value_phi11.x = load double, ptr addrspace(11) %19, align 8, !dbg !80, !tbaa !41, !alias.scope !45, !noalias !46
  %20 = addrspacecast ptr addrspace(10) %value_phi11 to ptr addrspace(11), !dbg !80
  %value_phi11.v_ptr = getelementptr inbounds i8, ptr addrspace(11) %20, i32 8, !dbg !80
  %value_phi11.v = load double, ptr addrspace(11) %value_phi11.v_ptr, align 8, !dbg !80, !tbaa !41, !alias.scope !45, !noalias !46
  %21 = fadd double %value_phi11.x, %value_phi11.v, !dbg !84
  %22 = addrspacecast ptr addrspace(10) %value_phi11 to ptr addrspace(11), !dbg !86
  store double %21, ptr addrspace(11) %22, align 8, !dbg !86, !tbaa !41, !alias.scope !45, !noalias !46
  %23 = icmp eq i64 %value_phi10, %value_phi, !dbg !88
  %24 = xor i1 %23, true, !dbg !91
  br i1 %24, label %L36, label %L35, !dbg !91

L35:                                              ; preds = %L28
  br label %L38, !dbg !91

L36:                                              ; preds = %L28
  %25 = add i64 %value_phi10, 1, !dbg !63
  br label %L38, !dbg !91

L38:                                              ; preds = %L36, %L35
  %value_phi12 = phi i64 [ %25, %L36 ], [ undef, %L35 ]
  %value_phi13 = phi i64 [ %25, %L36 ], [ undef, %L35 ]
  %value_phi14 = phi i8 [ 1, %L35 ], [ 0, %L36 ]
  %26 = trunc i8 %value_phi14 to i1, !dbg !67
  %27 = xor i1 %26, true, !dbg !67
  %28 = xor i1 %27, true, !dbg !67
  br i1 %28, label %L44, label %L43, !dbg !67

L43:                                              ; preds = %L38
  br label %L20, !dbg !74

L44:                                              ; preds = %L38, %L15
  %29 = addrspacecast ptr addrspace(10) %"new::Particle" to ptr addrspace(11), !dbg !92
  %"new::Particle.x" = load double, ptr addrspace(11) %29, align 8, !dbg !92, !tbaa !41, !alias.scope !45, !noalias !46
  %30 = addrspacecast ptr addrspace(10) %"new::Particle5" to ptr addrspace(11), !dbg !92
  %"new::Particle5.x" = load double, ptr addrspace(11) %30, align 8, !dbg !92, !tbaa !41, !alias.scope !45, !noalias !46
  %31 = fadd double %"new::Particle.x", %"new::Particle5.x", !dbg !94
  %"+Main.Particle#14115" = load ptr, ptr @"+Main.Particle#141", align 8, !dbg !95, !tbaa !22, !invariant.load !0, !alias.scope !31, !noalias !34, !nonnull !0, !dereferenceable !39, !align !40
  %Particle16 = ptrtoint ptr %"+Main.Particle#14115" to i64, !dbg !95
  %32 = inttoptr i64 %Particle16 to ptr, !dbg !95
  %current_task17 = getelementptr inbounds i8, ptr %pgcstack, i32 -152, !dbg !95
  %33 = addrspacecast ptr %32 to ptr addrspace(10), !dbg !95
  %"new::Particle18" = call noalias nonnull align 8 dereferenceable(16) ptr addrspace(10) @julia.gc_alloc_obj(ptr %current_task17, i64 16, ptr addrspace(10) %33) #9, !dbg !95
  %34 = addrspacecast ptr addrspace(10) %"new::Particle18" to ptr addrspace(11), !dbg !95
  %35 = addrspacecast ptr addrspace(10) %"new::Particle18" to ptr addrspace(11), !dbg !95
  store double %31, ptr addrspace(11) %35, align 8, !dbg !95, !tbaa !41, !alias.scope !45, !noalias !46
  %36 = addrspacecast ptr addrspace(10) %"new::Particle18" to ptr addrspace(11), !dbg !95
  %"new::Particle18.v_ptr" = getelementptr inbounds i8, ptr addrspace(11) %36, i32 8, !dbg !95
  store double %"v::Float64", ptr addrspace(11) %"new::Particle18.v_ptr", align 8, !dbg !95, !tbaa !41, !alias.scope !45, !noalias !46
  %37 = addrspacecast ptr addrspace(10) %"new::Particle18" to ptr addrspace(11), !dbg !96
  %"new::Particle18.x" = load double, ptr addrspace(11) %37, align 8, !dbg !96, !tbaa !41, !alias.scope !45, !noalias !46
  %38 = fcmp olt double 1.000000e+09, %"new::Particle18.x", !dbg !98
  %39 = xor i1 %38, true, !dbg !97
  br i1 %39, label %L54, label %L51, !dbg !97

L51:                                              ; preds = %L44
  %"+Main.Escaped#142" = load ptr, ptr @"+Main.Escaped#142", align 8, !dbg !97, !tbaa !22, !invariant.load !0, !alias.scope !31, !noalias !34, !nonnull !0, !dereferenceable !39, !align !40
  %Escaped = ptrtoint ptr %"+Main.Escaped#142" to i64, !dbg !97
  %40 = inttoptr i64 %Escaped to ptr, !dbg !97
  %current_task19 = getelementptr inbounds i8, ptr %pgcstack, i32 -152, !dbg !97
  %41 = addrspacecast ptr %40 to ptr addrspace(10), !dbg !97
  %"box::Escaped" = call noalias nonnull align 8 dereferenceable(8) ptr addrspace(10) @julia.gc_alloc_obj(ptr %current_task19, i64 8, ptr addrspace(10) %41) #9, !dbg !97
  %42 = addrspacecast ptr addrspace(10) %"box::Escaped" to ptr addrspace(11), !dbg !97
  %43 = getelementptr inbounds i8, ptr addrspace(11) %42, i32 0, !dbg !97
  store atomic ptr addrspace(10) %"new::Particle18", ptr addrspace(11) %43 unordered, align 8, !dbg !97, !tbaa !101, !alias.scope !45, !noalias !46
  %44 = addrspacecast ptr addrspace(10) %"box::Escaped" to ptr addrspace(12), !dbg !97
  call void @ijl_throw(ptr addrspace(12) %44), !dbg !97
  unreachable, !dbg !97

L54:                                              ; preds = %L44
  %45 = addrspacecast ptr addrspace(10) %"new::Particle18" to ptr addrspace(11), !dbg !103
  %"new::Particle18.x20" = load double, ptr addrspace(11) %45, align 8, !dbg !103, !tbaa !41, !alias.scope !45, !noalias !46
  %"+Main.Particle#14121" = load ptr, ptr @"+Main.Particle#141", align 8, !dbg !105, !tbaa !22, !invariant.load !0, !alias.scope !31, !noalias !34, !nonnull !0, !dereferenceable !39, !align !40
  %Particle22 = ptrtoint ptr %"+Main.Particle#14121" to i64, !dbg !105
  %46 = inttoptr i64 %Particle22 to ptr, !dbg !105
  %current_task23 = getelementptr inbounds i8, ptr %pgcstack, i32 -152, !dbg !105
  %47 = addrspacecast ptr %46 to ptr addrspace(10), !dbg !105
  %"new::Particle24" = call noalias nonnull align 8 dereferenceable(16) ptr addrspace(10) @julia.gc_alloc_obj(ptr %current_task23, i64 16, ptr addrspace(10) %47) #9, !dbg !105
  %48 = addrspacecast ptr addrspace(10) %"new::Particle24" to ptr addrspace(11), !dbg !105
  %49 = addrspacecast ptr addrspace(10) %"new::Particle24" to ptr addrspace(11), !dbg !105
  store double %"new::Particle18.x20", ptr addrspace(11) %49, align 8, !dbg !105, !tbaa !41, !alias.scope !45, !noalias !46
  %50 = addrspacecast ptr addrspace(10) %"new::Particle24" to ptr addrspace(11), !dbg !105
  %"new::Particle24.v_ptr" = getelementptr inbounds i8, ptr addrspace(11) %50, i32 8, !dbg !105
  call void @llvm.memcpy.p11.p0.i64(ptr addrspace(11) align 8 %"new::Particle24.v_ptr", ptr align 8 @"_j_const#1", i64 8, i1 false), !dbg !105, !tbaa !106, !alias.scope !45, !noalias !46
  call swiftcc void @j_record_143(ptr nonnull swiftself %pgcstack, ptr addrspace(10) %"new::Particle24"), !dbg !104
  %51 = addrspacecast ptr addrspace(10) %"new::Particle18" to ptr addrspace(11), !dbg !107
  %"new::Particle18.x25" = load double, ptr addrspace(11) %51, align 8, !dbg !107, !tbaa !41, !alias.scope !45, !noalias !46
  ret double %"new::Particle18.x25", !dbg !107

fail:                                             ; preds = %L20
  %52 = addrspacecast ptr %jl_diverror_exception to ptr addrspace(12), !dbg !75
  call void @ijl_throw(ptr addrspace(12) %52), !dbg !75
  unreachable, !dbg !75

pass:                                             ; preds = %L20
  br i1 false, label %minus1, label %oksrem, !dbg !75

minus1:                                           ; preds = %pass
  br label %after_srem, !dbg !75

oksrem:                                           ; preds = %pass
  %53 = srem i64 %value_phi9, 2, !dbg !75
  br label %after_srem, !dbg !75

after_srem:                                       ; preds = %oksrem, %minus1
  %54 = phi i64 [ 0, %minus1 ], [ %53, %oksrem ], !dbg !75
  %55 = icmp eq i64 %54, 0, !dbg !109
  %56 = xor i1 %55, true, !dbg !113
  %57 = xor i1 %56, true, !dbg !79
  br i1 %57, label %L27, label %L26, !dbg !79

after_throw:                                      ; No predecessors!
  call void @llvm.trap(), !dbg !97
  unreachable, !dbg !97

after_noret:                                      ; No predecessors!
  call void @llvm.trap(), !dbg !97
  unreachable, !dbg !97
}

; Function Attrs: noinline optnone
define nonnull ptr addrspace(10) @jfptr_simulate_139(ptr addrspace(10) %"function::Core.Function", ptr noalias nocapture noundef readonly %"args::Any[]", i32 %"nargs::UInt32") #1 {
top:
  %pgcstack = call ptr @julia.get_pgcstack()
  %0 = getelementptr inbounds i8, ptr %"args::Any[]", i32 0
  %1 = load ptr addrspace(10), ptr %0, align 8, !tbaa !22, !invariant.load !0, !alias.scope !31, !noalias !34, !nonnull !0, !dereferenceable !116, !align !116
  %2 = getelementptr inbounds i8, ptr %"args::Any[]", i32 8
  %3 = load ptr addrspace(10), ptr %2, align 8, !tbaa !22, !invariant.load !0, !alias.scope !31, !noalias !34, !nonnull !0, !dereferenceable !116, !align !116
  %4 = getelementptr inbounds i8, ptr %"args::Any[]", i32 16
  %5 = load ptr addrspace(10), ptr %4, align 8, !tbaa !22, !invariant.load !0, !alias.scope !31, !noalias !34, !nonnull !0, !dereferenceable !116, !align !116
  %.unbox = load double, ptr addrspace(10) %1, align 8, !tbaa !101, !alias.scope !45, !noalias !46
  %.unbox1 = load double, ptr addrspace(10) %3, align 8, !tbaa !101, !alias.scope !45, !noalias !46
  %.unbox2 = load i64, ptr addrspace(10) %5, align 8, !tbaa !101, !alias.scope !45, !noalias !46
  %6 = call swiftcc double @julia_simulate_138(ptr nonnull swiftself %pgcstack, double %.unbox, double %.unbox1, i64 signext %.unbox2)
  %"+Core.Float64#140" = load ptr, ptr @"+Core.Float64#140", align 8, !tbaa !22, !invariant.load !0, !alias.scope !31, !noalias !34, !nonnull !0, !dereferenceable !39, !align !40
  %Float64 = ptrtoint ptr %"+Core.Float64#140" to i64
  %7 = inttoptr i64 %Float64 to ptr
  %current_task = getelementptr inbounds i8, ptr %pgcstack, i32 -152
  %8 = addrspacecast ptr %7 to ptr addrspace(10)
  %"box::Float64" = call noalias nonnull align 8 dereferenceable(8) ptr addrspace(10) @julia.gc_alloc_obj(ptr %current_task, i64 8, ptr addrspace(10) %8) #9
  %9 = addrspacecast ptr addrspace(10) %"box::Float64" to ptr addrspace(11)
  store double %6, ptr addrspace(11) %9, align 8, !tbaa !101, !alias.scope !45, !noalias !46
  ret ptr addrspace(10) %"box::Float64"
}

declare ptr @julia.get_pgcstack()

; Function Attrs: nounwind willreturn allockind("alloc") allocsize(1) memory(argmem: read, inaccessiblemem: readwrite)
declare noalias nonnull ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10)) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare void @llvm.dbg.value(metadata, metadata, metadata) #3

; Function Attrs: memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @julia.safepoint(ptr) #4

; Function Attrs: noreturn
declare void @ijl_throw(ptr addrspace(12)) #5

; Function Attrs: cold noreturn nounwind memory(inaccessiblemem: write)
declare void @llvm.trap() #6

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p11.p0.i64(ptr addrspace(11) noalias nocapture writeonly, ptr noalias nocapture readonly, i64, i1 immarg) #7

; Function Signature: record(Main.Particle)
declare swiftcc void @j_record_143(ptr nonnull swiftself, ptr addrspace(10)) #8

attributes #0 = { "frame-pointer"="all" "julia.fsig"="simulate(Float64, Float64, Int64)" "probe-stack"="inline-asm" }
attributes #1 = { noinline optnone "frame-pointer"="all" "probe-stack"="inline-asm" }
attributes #2 = { nounwind willreturn allockind("alloc") allocsize(1) memory(argmem: read, inaccessiblemem: readwrite) }
attributes #3 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { memory(argmem: readwrite, inaccessiblemem: readwrite) }
attributes #5 = { noreturn }
attributes #6 = { cold noreturn nounwind memory(inaccessiblemem: write) }
attributes #7 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #8 = { "frame-pointer"="all" "julia.fsig"="record(Main.Particle)" "probe-stack"="inline-asm" }
attributes #9 = { nounwind willreturn allockind("alloc,uninitialized") allocsize(1) memory(argmem: read, inaccessiblemem: readwrite) }

!llvm.module.flags = !{!1, !2}
!llvm.dbg.cu = !{!3}

!0 = !{}
!1 = !{i32 2, !"Dwarf Version", i32 4}
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !4, producer: "julia", isOptimized: true, runtimeVersion: 0, emissionKind: NoDebug, nameTableKind: GNU)
!4 = !DIFile(filename: "julia", directory: ".")
!5 = distinct !DISubprogram(name: "simulate", linkageName: "julia_simulate_138", scope: null, file: !6, line: 12, type: !7, scopeLine: 12, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3, retainedNodes: !12)
!6 = !DIFile(filename: "particles.jl", directory: ".")
!7 = !DISubroutineType(types: !8)
!8 = !{!9, !10, !9, !9, !11}
!9 = !DIBasicType(name: "Float64", size: 64, encoding: DW_ATE_unsigned)
!10 = !DICompositeType(tag: DW_TAG_structure_type, name: "#simulate", align: 8, elements: !0, runtimeLang: DW_LANG_Julia, identifier: "140649021350608")
!11 = !DIBasicType(name: "Int64", size: 64, encoding: DW_ATE_unsigned)
!12 = !{!13, !14, !15, !16}
!13 = !DILocalVariable(name: "#self#", arg: 1, scope: !5, file: !6, line: 12, type: !10)
!14 = !DILocalVariable(name: "x", arg: 2, scope: !5, file: !6, line: 12, type: !9)
!15 = !DILocalVariable(name: "v", arg: 3, scope: !5, file: !6, line: 12, type: !9)
!16 = !DILocalVariable(name: "steps", arg: 4, scope: !5, file: !6, line: 12, type: !11)
!17 = !DILocation(line: 12, scope: !5)
!18 = !{!19, !19, i64 0}
!19 = !{!"jtbaa_gcframe", !20, i64 0}
!20 = !{!"jtbaa", !21, i64 0}
!21 = !{!"jtbaa"}
!22 = !{!23, !23, i64 0, i64 1}
!23 = !{!"jtbaa_const", !20, i64 0}
!24 = !DILocation(line: 493, scope: !25, inlinedAt: !28)
!25 = distinct !DISubprogram(name: "-;", linkageName: "-", scope: !26, file: !26, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!26 = !DIFile(filename: "float.jl", directory: ".")
!27 = !DISubroutineType(types: !0)
!28 = !DILocation(line: 13, scope: !5)
!29 = !DILocation(line: 2, scope: !30, inlinedAt: !28)
!30 = distinct !DISubprogram(name: "Particle;", linkageName: "Particle", scope: !6, file: !6, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!31 = !{!32}
!32 = !{!"jnoalias_const", !33}
!33 = !{!"jnoalias"}
!34 = !{!35, !36, !37, !38}
!35 = !{!"jnoalias_gcframe", !33}
!36 = !{!"jnoalias_stack", !33}
!37 = !{!"jnoalias_data", !33}
!38 = !{!"jnoalias_typemd", !33}
!39 = !{i64 56}
!40 = !{i64 16}
!41 = !{!42, !42, i64 0}
!42 = !{!"jtbaa_mutab", !43, i64 0}
!43 = !{!"jtbaa_value", !44, i64 0}
!44 = !{!"jtbaa_data", !20, i64 0}
!45 = !{!37}
!46 = !{!35, !36, !38, !32}
!47 = !DILocation(line: 2, scope: !30, inlinedAt: !48)
!48 = !DILocation(line: 14, scope: !5)
!49 = !DILocation(line: 520, scope: !50, inlinedAt: !52)
!50 = distinct !DISubprogram(name: "<=;", linkageName: "<=", scope: !51, file: !51, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!51 = !DIFile(filename: "int.jl", directory: ".")
!52 = !DILocation(line: 472, scope: !53, inlinedAt: !55)
!53 = distinct !DISubprogram(name: ">=;", linkageName: ">=", scope: !54, file: !54, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!54 = !DIFile(filename: "operators.jl", directory: ".")
!55 = !DILocation(line: 426, scope: !56, inlinedAt: !58)
!56 = distinct !DISubprogram(name: "unitrange_last;", linkageName: "unitrange_last", scope: !57, file: !57, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!57 = !DIFile(filename: "range.jl", directory: ".")
!58 = !DILocation(line: 415, scope: !59, inlinedAt: !60)
!59 = distinct !DISubprogram(name: "UnitRange;", linkageName: "UnitRange", scope: !57, file: !57, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!60 = !DILocation(line: 5, scope: !61, inlinedAt: !62)
!61 = distinct !DISubprogram(name: "Colon;", linkageName: "Colon", scope: !57, file: !57, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!62 = !DILocation(line: 15, scope: !5)
!63 = !DILocation(line: 87, scope: !64, inlinedAt: !65)
!64 = distinct !DISubprogram(name: "+;", linkageName: "+", scope: !51, file: !51, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!65 = !DILocation(line: 922, scope: !66, inlinedAt: !67)
!66 = distinct !DISubprogram(name: "iterate;", linkageName: "iterate", scope: !57, file: !57, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!67 = !DILocation(line: 18, scope: !5)
!68 = !DILocation(line: 83, scope: !69, inlinedAt: !70)
!69 = distinct !DISubprogram(name: "<;", linkageName: "<", scope: !51, file: !51, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!70 = !DILocation(line: 425, scope: !71, inlinedAt: !72)
!71 = distinct !DISubprogram(name: ">;", linkageName: ">", scope: !54, file: !54, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!72 = !DILocation(line: 688, scope: !73, inlinedAt: !74)
!73 = distinct !DISubprogram(name: "isempty;", linkageName: "isempty", scope: !57, file: !57, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!74 = !DILocation(line: 917, scope: !66, inlinedAt: !62)
!75 = !DILocation(line: 302, scope: !76, inlinedAt: !77)
!76 = distinct !DISubprogram(name: "rem;", linkageName: "rem", scope: !51, file: !51, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!77 = !DILocation(line: 117, scope: !78, inlinedAt: !79)
!78 = distinct !DISubprogram(name: "isodd;", linkageName: "isodd", scope: !51, file: !51, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!79 = !DILocation(line: 16, scope: !5)
!80 = !DILocation(line: 54, scope: !81, inlinedAt: !83)
!81 = distinct !DISubprogram(name: "getproperty;", linkageName: "getproperty", scope: !82, file: !82, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!82 = !DIFile(filename: "Base_compiler.jl", directory: ".")
!83 = !DILocation(line: 17, scope: !5)
!84 = !DILocation(line: 495, scope: !85, inlinedAt: !83)
!85 = distinct !DISubprogram(name: "+;", linkageName: "+", scope: !26, file: !26, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!86 = !DILocation(line: 58, scope: !87, inlinedAt: !83)
!87 = distinct !DISubprogram(name: "setproperty!;", linkageName: "setproperty!", scope: !82, file: !82, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!88 = !DILocation(line: 637, scope: !89, inlinedAt: !91)
!89 = distinct !DISubprogram(name: "==;", linkageName: "==", scope: !90, file: !90, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!90 = !DIFile(filename: "promotion.jl", directory: ".")
!91 = !DILocation(line: 921, scope: !66, inlinedAt: !67)
!92 = !DILocation(line: 54, scope: !81, inlinedAt: !93)
!93 = !DILocation(line: 19, scope: !5)
!94 = !DILocation(line: 495, scope: !85, inlinedAt: !93)
!95 = !DILocation(line: 2, scope: !30, inlinedAt: !93)
!96 = !DILocation(line: 54, scope: !81, inlinedAt: !97)
!97 = !DILocation(line: 20, scope: !5)
!98 = !DILocation(line: 623, scope: !99, inlinedAt: !100)
!99 = distinct !DISubprogram(name: "<;", linkageName: "<", scope: !26, file: !26, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!100 = !DILocation(line: 425, scope: !71, inlinedAt: !97)
!101 = !{!102, !102, i64 0}
!102 = !{!"jtbaa_immut", !43, i64 0}
!103 = !DILocation(line: 54, scope: !81, inlinedAt: !104)
!104 = !DILocation(line: 21, scope: !5)
!105 = !DILocation(line: 2, scope: !30, inlinedAt: !104)
!106 = !{!43, !43, i64 0}
!107 = !DILocation(line: 54, scope: !81, inlinedAt: !108)
!108 = !DILocation(line: 22, scope: !5)
!109 = !DILocation(line: 637, scope: !89, inlinedAt: !110)
!110 = !DILocation(line: 42, scope: !111, inlinedAt: !77)
!111 = distinct !DISubprogram(name: "iszero;", linkageName: "iszero", scope: !112, file: !112, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!112 = !DIFile(filename: "number.jl", directory: ".")
!113 = !DILocation(line: 37, scope: !114, inlinedAt: !77)
!114 = distinct !DISubprogram(name: "!;", linkageName: "!", scope: !115, file: !115, type: !27, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!115 = !DIFile(filename: "bool.jl", directory: ".")
!116 = !{i64 8}
