; What LLVM 23 added, apart from coroutines.
source_filename = "llvm23"
target datalayout = "e-po3:32:32-pz4:32:32-p5(scratch):32:32-ve"

module asm "nop"
module asm(target_features: "+sse4.2", target_cpu: "x86-64")
    "nop"
    ""
    "ret"
module asm(target_cpu: "znver3") "nop"

@byte = global b8 7
@wide = global b128 -5
@bytes = global [3 x b8] c"a\C8\00"
@halves = global [2 x b16] [b16 1, b16 2]
@same = global <2 x b32> splat (b32 3)
@address = global b64 bitcast (ptr @byte to b64)

@bits = global { half, bfloat, float, double } { half f0x3C01, bfloat f0x3F81, float f0x40490FDB, double f0x400921FB54442D18 }
@wide.bits = global { x86_fp80, fp128, ppc_fp128 } { x86_fp80 f0x4000C90FDAA22168C235, fp128 f0x4000921FB54442D18469898CC51701B8, ppc_fp128 f0xBC5999999999999A3FB999999999999A }
@rounded = global { half, bfloat, float, x86_fp80, fp128, ppc_fp128 } { half 0.1, bfloat -0.1, float 0.1, x86_fp80 -0.1, fp128 0.1, ppc_fp128 -0.1 }
@ties = global [4 x half] [half 2049.0, half 2051.0, half 65519.0, half 2047.9]
@subnormal = global { half, float, x86_fp80, fp128 } { half 1.0e-7, float 1.0e-40, x86_fp80 1.0e-4940, fp128 -1.0e-4950 }
@zeros = global { x86_fp80, fp128, ppc_fp128 } { x86_fp80 -0.0, fp128 0.0, ppc_fp128 -0.0 }
@c99 = global { double, float, fp128 } { double 0x1.8p+1, float +0x1.000001p0, fp128 0x1.0000000000000001p-20 }
@special = global [5 x double] [double +inf, double -inf, double +qnan, double +snan(0x1), double -nan(0x2a)]
@wide.special = global { x86_fp80, x86_fp80, fp128, ppc_fp128, float } { x86_fp80 -inf, x86_fp80 +snan(0x1), fp128 +nan(0x5), ppc_fp128 -qnan, float +snan(0x0) }

declare void @dead(ptr dead_on_return, ptr dead_on_return(8)) memory(readwrite, target_mem: none)
declare void @one.target() memory(argmem: read, target_mem1: write) denormal_fpenv(float: dynamic|positivezero)
declare void @modes() denormal_fpenv(ieee|dynamic, float: preservesign)
declare void @ieee() denormal_fpenv(ieee)
declare target("wasm.externref") @reference()

define float @f(ptr %p, i32 %x, <2 x i32> %v) flatten noipa nooutline denormal_fpenv(preservesign) align 4 prefalign(32) !dbg !5 {
  %raw = load atomic b64, ptr %p monotonic, align 8
  %pointer = bitcast b64 %raw to ptr
  %number = bitcast b64 %raw to i64
  %each = atomicrmw volatile elementwise add ptr %p, <2 x i32> %v monotonic, align 8
  %whole = atomicrmw add ptr %p, <2 x i32> %v monotonic, align 8
  %most = atomicrmw fmaximumnum ptr %p, float 1.0 monotonic, align 4
  %least = atomicrmw fminimumnum ptr %p, float 1.0 monotonic, align 4
  %signed = sitofp fast i32 %x to float
  %unsigned = uitofp reassoc nnan nneg i32 %x to float
  ret float %unsigned
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, dialect: DW_LLVM_LANG_DIALECT_simt)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", scope: !5, file: !1, line: 7, size: 32, encoding: DW_ATE_signed)
!4 = !DIFixedPointType(name: "fixed", scope: !5, file: !1, line: 8, size: 8, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4)
!5 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !9, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!3, !4, !6, !7})
!6 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "S", scope: !5, file: !1, line: 2)
!7 = !DIGlobalVariableExpression(var: !8, expr: !DIExpression())
!8 = distinct !DIGlobalVariable(name: "k", scope: !5, file: !1, line: 3, type: !3, isLocal: true, isDefinition: true)
!9 = !DISubroutineType(types: !{null})
