; Every form that LLVM 22 has, at least once.
source_filename = "caf\C3\A9 \22newest\22.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm "first:"
module asm "\09second"

%pair = type { i32, %0 }
%0 = type <{ i8, [2 x half] }>
%"an opaque" = type opaque

$shared = comdat largest
$bytes = comdat nodeduplicate

@0 = private unnamed_addr constant [3 x i8] c"a\00\FF", align 1
@bytes = linkonce_odr hidden local_unnamed_addr constant [3 x i8] c"ab\00", section "text", partition "part", comdat, align 4294967296
@wide = weak protected thread_local(initialexec) addrspace(3) externally_initialized global i200 -1606938044258990275541962092341162602522202993782792835301, comdat($shared)
@"\01odd name" = dso_local dllexport global %pair { i32 -2147483648, %0 <{ i8 1, [2 x half] [half 0xH3C00, half 0xH7E01] }> }, code_model "large", no_sanitize_address, !type !3, !type !4 #3
@floats = internal global { bfloat, float, double, x86_fp80, fp128, ppc_fp128 } { bfloat 0xR3F80, float 0x7FF4000000000000, double -0.0, x86_fp80 0xK4000C90FDAA22168C235, fp128 0xL00000000000000014000921FB54442D1, ppc_fp128 0xM3FF00000000000003C90000000000000 }
@vectors = global { <2 x i8>, <4 x i64>, <2 x ptr>, [2 x i1] } { <2 x i8> <i8 1, i8 -1>, <4 x i64> splat (i64 -9223372036854775808), <2 x ptr> <ptr @0, ptr poison>, [2 x i1] [i1 true, i1 undef] }
@unknown = extern_weak global %"an opaque"
@zeros = common global [1000000 x i32] zeroinitializer
@pointers = global [8 x ptr] [ptr getelementptr inbounds nuw inrange(-1, 2) (i8, ptr @bytes, i64 1), ptr getelementptr nusw (%pair, ptr @zeros, i64 1, i32 1), ptr addrspacecast (ptr addrspace(3) @wide to ptr), ptr blockaddress(@flow, %last), ptr dso_local_equivalent @arithmetic, ptr no_cfi @arithmetic, ptr ptrauth (ptr @0, i32 2), ptr ptrauth (ptr @0, i32 1, i64 7, ptr @zeros, ptr @bytes)]
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @0 to i64), i64 ptrtoaddr (ptr @bytes to i64)) to i32)

@other = weak_odr hidden unnamed_addr alias i8, getelementptr (i8, ptr @zeros, i64 4)
@chosen = ifunc void (), ptr @resolve

define internal ptr @resolve() prefix i32 7 prologue i8 -112 {
  ret ptr null
}

declare !type !3 preserve_mostcc noundef range(i128 -5, 18446744073709551616) i128 @attributed(ptr byval(%pair) align 8, ptr captures(address_is_null, ret: address, read_provenance) initializes((-4, 0), (8, 12)) dereferenceable(16), float nofpclass(nan pinf) "key"="value", i32 range(i32 -1, 5), ...) addrspace(0) #0
declare ptr @allocate(i64, i64 allocalign) #1
declare void @takes(target("spirv.Image", void, i8, 1, 0), <vscale x 2 x i32>)
declare i32 @__CxxFrameHandler3(...)
declare i32 @__gxx_personality_v0(...)
declare void @risky()
declare cc 12 void @retired()
declare i64 @llvm.read_register.i64(metadata)

define <2 x float> @arithmetic(i32 %a, i32 %0, <2 x float> %"x y", ptr %p, target("spirv.Image", void, i8, 1, 0) %image) section "hot" align 64 gc "shadow-stack" {
  %2 = add nuw nsw i32 %a, %0
  %3 = sdiv exact i32 %2, 3
  %4 = or disjoint i32 %3, 1
  %5 = trunc nuw i32 %4 to i8
  %6 = zext nneg i8 %5 to i64
  %7 = icmp samesign ult i64 %6, 9
  %8 = fmul fast <2 x float> %"x y", <float 1.0, float 0x36A0000000000000>
  %9 = fneg nnan afn <2 x float> %8
  %10 = fcmp reassoc uno <2 x float> %9, %8
  %11 = select nsz <2 x i1> %10, <2 x float> %8, <2 x float> %9
  %12 = shufflevector <2 x float> %11, <2 x float> poison, <3 x i32> <i32 1, i32 poison, i32 3>
  %13 = extractelement <3 x float> %12, i8 %5
  %14 = insertelement <2 x float> %11, float %13, i64 0
  %15 = fpext contract float %13 to double
  %16 = insertvalue %pair undef, half 0xH0001, 1, 1, 0
  %17 = extractvalue %pair %16, 1
  %18 = freeze %0 %17
  %19 = getelementptr nuw %pair, ptr %p, <2 x i64> <i64 0, i64 1>, i32 1
  %20 = va_arg ptr %p, i32
  %21 = call i64 @llvm.read_register.i64(metadata !5)
  call void @takes(target("spirv.Image", void, i8, 1, 0) %image, <vscale x 2 x i32> splat (i32 7)) [ "deopt"(i32 %20, ptr null), "empty"(), "described"(metadata !"text") ]
  %22 = notail call preserve_mostcc i128 (ptr, ptr, float, i32, ...) @attributed(ptr byval(%pair) align 8 %p, ptr %p, float %13, i32 0, double inreg %15) #2
  ret <2 x float> %14
}

define void @memory(ptr %p, i32 %n) {
  %a = alloca inalloca i64, i32 %n, align 4294967296
  %b = alloca swifterror ptr, align 8
  %c = alloca i8, align 1, addrspace(5)
  %v = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4, !range !6, !mine !5
  store atomic i32 %v, ptr %p syncscope("singlethread") release, align 4
  store volatile i32 %v, ptr %a, align 1, !nontemporal !7
  %x = cmpxchg weak volatile ptr %p, i32 0, i32 %v acq_rel monotonic, align 8
  %y = atomicrmw volatile fminimum ptr %p, float 1.0 seq_cst, align 4
  fence syncscope("agent") seq_cst
  ret void
}

define i32 @flow(i32 %n, ptr %p, ...) personality ptr @__gxx_personality_v0 {
entry:
  br label %defines
uses:
  %early = add i32 %late, 1
  switch i32 %late, label %last [
    i32 -1, label %calls
    i32 7, label %defines
  ]
defines:
  %late = phi i32 [ %n, %entry ], [ %early, %uses ]
  indirectbr ptr %p, [label %uses, label %last]
calls:
  invoke coldcc void %p() to label %jumps unwind label %lands
jumps:
  %out = callbr i32 asm sideeffect alignstack inteldialect "jmp ${2:l}", "=r,r,!i"(i32 %n) to label %last [label %never]
lands:
  %e = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @0]
  resume { ptr, i32 } %e
never:
  unreachable
last:
  %r = musttail call i32 (i32, ptr, ...) @flow(i32 %n, ptr %p, ...)
  ret i32 %r
}

define void @funclets() personality ptr @__CxxFrameHandler3 {
  invoke void @risky() to label %done unwind label %cleans
cleans:
  %pad = cleanuppad within none [i32 1]
  call void @risky() [ "funclet"(token %pad) ]
  cleanupret from %pad unwind label %chooses
chooses:
  %switch = catchswitch within none [label %catches] unwind to caller
catches:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %done
done:
  ret void
}

define i32 @described(i32 %n) !dbg !20 {
  %cell = alloca i32, align 4, !DIAssignID !27
    #dbg_assign(i1 poison, !23, !DIExpression(), !27, ptr %cell, !DIExpression(DW_OP_plus_uconst, 4), !24)
    #dbg_declare(ptr %cell, !29, !DIExpression(), !24)
    #dbg_value(i32 %later, !23, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !24)
  %sum = add i32 %n, 1, !dbg !24
    #dbg_value(!DIArgList(i32 %sum, i32 5, i32 %later), !23, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_arg, 2, DW_OP_minus, DW_OP_stack_value), !24)
    #dbg_value(!{}, !23, !DIExpression(), !24)
    #dbg_declare_value(i32 %sum, !29, !DIExpression(), !24)
    #dbg_label(!26, !24)
  %later = mul i32 %sum, 2, !dbg !25
  ret i32 %later, !dbg !25
}

attributes #0 = { nounwind memory(read, argmem: readwrite, errnomem: write, target_mem1: none) uwtable(sync) vscale_range(1,16) alignstack=16 "flag" }
attributes #1 = { allockind("alloc,zeroed") allocsize(0) "alloc-family"="mine" }
attributes #2 = { cold }
attributes #3 = { "bss-section"="zeros" }

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!10}
!kinds = !{!1, !30, !31, !32, !33, !34, !35, !36, !37, !38, !39, !40, !41, !42, !43, !44, !45, !46, !47, !48, !49, !50}
!\31\20odd = !{}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !{!1, null, !"", !"\00\22", ptr @0, !2}
!2 = !{!1}
!3 = !{i64 0, !"first"}
!4 = !{i64 8, !"second"}
!5 = !{!"rsp"}
!6 = !{i32 0, i32 9}
!7 = !{i32 1}
!10 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 202311, file: !11, producer: "p", isOptimized: true, flags: "-O2", runtimeVersion: 2, splitDebugFilename: "a.dwo", emissionKind: FullDebug, globals: !{!13}, macros: !{!15}, dwoId: 18446744073709551615, splitDebugInlining: false, nameTableKind: GNU, rangesBaseAddress: true, sysroot: "/", sdk: "s")
!11 = !DIFile(filename: "a.c", directory: "", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "")
!12 = !DIBasicType(name: "int", size: 32, align: 16, dataSize: 31, encoding: DW_ATE_signed, num_extra_inhabitants: 3, flags: DIFlagBigEndian)
!13 = !DIGlobalVariableExpression(var: !14, expr: !DIExpression(DW_OP_constu, 18446744073709551615, DW_OP_stack_value))
!14 = distinct !DIGlobalVariable(name: "g", linkageName: "_g", scope: !10, file: !11, line: 4294967295, type: !12, isLocal: true, isDefinition: false, align: 8)
!15 = !DIMacroFile(line: 1, file: !11, nodes: !{!16})
!16 = !DIMacro(type: DW_MACINFO_define, line: 2, name: "M", value: "1")
!20 = distinct !DISubprogram(name: "described", scope: !11, file: !11, line: 3, type: !21, scopeLine: 4, virtualIndex: 2, thisAdjustment: -8, flags: DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagDefinition, unit: !10, retainedNodes: !{!23}, targetFuncName: "t", keyInstructions: true)
!21 = !DISubroutineType(cc: DW_CC_LLVM_DeviceKernel, types: !{!12, null})
!22 = distinct !DILexicalBlock(scope: !20, file: !11, line: 5, column: 65535)
!23 = !DILocalVariable(name: "n", arg: 1, scope: !20, file: !11, line: 3, type: !12, flags: DIFlagArtificial, align: 32)
!24 = !DILocation(line: 0, scope: !22, isImplicitCode: true)
!25 = !DILocation(line: 6, column: 7, scope: !28, atomGroup: 9)
!26 = !DILabel(scope: !22, name: "l", file: !11, line: 8, column: 2, isArtificial: true, coroSuspendIdx: 0)
!27 = distinct !DIAssignID()
!28 = !DILexicalBlockFile(scope: !22, file: !11, discriminator: 3)
!29 = !DILocalVariable(name: "cell", scope: !22, type: !12)
!30 = !DIFixedPointType(name: "x", size: 16, encoding: DW_ATE_unsigned_fixed, kind: Rational, numerator: 1234, denominator: 5678)
!31 = !DIFixedPointType(name: "y", size: 16, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4)
!32 = !DIStringType(name: "s", stringLength: !29, stringLengthExpression: !DIExpression(), stringLocationExpression: !DIExpression(DW_OP_deref), size: 8, encoding: DW_ATE_ASCII)
!33 = !DISubrangeType(name: "r", scope: !11, file: !11, line: 9, size: 32, baseType: !12, lowerBound: -1, upperBound: !29, bias: i32 4)
!34 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !35, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 4096, ptrAuthIsaPointer: true)
!35 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64, dwarfAddressSpace: 0, annotations: !{!5})
!36 = !DIDerivedType(tag: DW_TAG_member, name: "m", baseType: !12, size: 3, offset: !DIExpression(DW_OP_push_object_address), flags: DIFlagBitField, extraData: i64 0)
!37 = !DICompositeType(tag: DW_TAG_array_type, baseType: !12, size: !29, elements: !{!38, !39}, rank: 3, dataLocation: !29, bitStride: !29)
!38 = !DISubrange(count: -1, lowerBound: 0, stride: !29)
!39 = !DIGenericSubrange(count: 5, lowerBound: -1, stride: !DIExpression(DW_OP_deref))
!40 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "e", elements: !{!41, !42, !43}, runtimeLang: DW_LANG_ObjC, identifier: "id", enumKind: DW_APPLE_ENUM_KIND_Closed)
!41 = !DIEnumerator(name: "least", value: -9223372036854775808)
!42 = !DIEnumerator(name: "most", value: 18446744073709551615, isUnsigned: true)
!43 = !DIEnumerator(name: "wide", value: -170141183460469231731687303715884105728)
!44 = !DIObjCProperty(name: "p", file: !11, line: 2, setter: "set:", getter: "get", attributes: 7, type: !12)
!45 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "i", scope: !46, entity: !47, file: !11, line: 3)
!46 = !DINamespace(name: "n", scope: null, exportSymbols: true)
!47 = !DIModule(scope: null, name: "m", configMacros: "-DA", includePath: "/i", apinotes: "n", file: !11, line: 2, isDecl: true)
!48 = !DICommonBlock(scope: !20, declaration: !14, name: "c", file: !11, line: 4)
!49 = !{!DITemplateTypeParameter(name: "T", type: !12, defaulted: true), !DITemplateValueParameter(name: "N", type: !12, value: i32 4)}
!50 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!11, null})
