package ir

import "strings"

// x86Intrinsics are those of SSE2 and its like that the code generator has instructions for.
var x86Intrinsics = []intrinsicGroup{
	{noMemory, benign, []intrinsicRow{
		{"v16i8(v8i16 v8i16)", "x86.sse2.{packsswb.128,packuswb.128}"},
		{"v8i16(v4i32 v4i32)", "x86.sse2.packssdw.128 x86.sse41.packusdw"},
		{"v4i32(v8i16 v8i16)", "x86.sse2.pmadd.wd"},
		{"v8i16(v8i16 v8i16)", "x86.sse2.{pmulh.w,pmulhu.w,pavg.w,psll.w,psrl.w,psra.w} x86.ssse3.pmul.hr.sw.128"},
		{"v4i32(v4i32 v4i32)", "x86.sse2.{psll.d,psrl.d,psra.d}"},
		{"v2i64(v2i64 v2i64)", "x86.sse2.{psll.q,psrl.q}"},
		{"v16i8(v16i8 v16i8)", "x86.sse2.pavg.b x86.ssse3.pshuf.b.128"},
		{"v8i16(v16i8 v16i8)", "x86.ssse3.pmadd.ub.sw.128"},
		{"v2i64(v16i8 v16i8)", "x86.sse2.psad.bw"},
		{"v8i16(v8i16 i32)", "x86.sse2.{pslli.w,psrli.w,psrai.w}"},
		{"v4i32(v4i32 i32)", "x86.sse2.{pslli.d,psrli.d,psrai.d}"},
		{"v2i64(v2i64 i32)", "x86.sse2.{pslli.q,psrli.q}"},
		{"v4f32(v4f32 v4f32)", "x86.sse.{min.ps,max.ps,min.ss,max.ss}"},
		{"v2f64(v2f64 v2f64)", "x86.sse2.{min.pd,max.pd,min.sd,max.sd}"},
		{"v4f32(v4f32)", "x86.sse.{rcp.ps,rsqrt.ps}"},
		{"v4i32(v4f32)", "x86.sse2.{cvtps2dq,cvttps2dq}"},
		{"v4i32(v2f64)", "x86.sse2.{cvtpd2dq,cvttpd2dq}"},
		{"v4f32(v2f64)", "x86.sse2.cvtpd2ps"},
		{"i32(v16i8)", "x86.sse2.pmovmskb.128"},
		{"i32(v4f32)", "x86.sse.{movmsk.ps,cvtss2si,cvttss2si}"},
		{"i32(v2f64)", "x86.sse2.{movmsk.pd,cvtsd2si,cvttsd2si}"},
	}},
	{anyMemory, noUnwind, []intrinsicRow{
		{"()", "x86.sse2.{pause,lfence,mfence} x86.sse.sfence"},
		{"i64()", "x86.rdtsc"},
		{"i64(i32)", "x86.xgetbv"},
	}},
}

// aarch64Intrinsics are the same for NEON.
var aarch64Intrinsics = []intrinsicGroup{
	{noMemory, benign, []intrinsicRow{
		{"V(0 0 i32)", "aarch64.neon.{vsli,vsri}"},
		{"I(0 0)", "aarch64.neon.{umax,umin,smax,smin,uqadd,uqsub,sqadd,sqsub,uabd,sabd,urhadd,uhadd,addp,umaxp,uminp}"},
		{"I(0 0)", "aarch64.neon.{shadd,srhadd,shsub,uhsub,smaxp,sminp,sqdmulh,sqrdmulh,sshl,ushl,srshl,urshl,sqshl,uqshl,sqrshl,uqrshl}"},
		{"I(0)", "aarch64.neon.{abs,sqabs,sqneg,cls}"},
		{"F(0 0)", "aarch64.neon.{fmax,fmin,fmaxnm,fminnm,fabd,frecps,frsqrts,faddp,fmaxp,fminp}"},
		{"F(0)", "aarch64.neon.{frecpe,frsqrte}"},
		{"I(F)", "aarch64.neon.{fcvtzs,fcvtzu,fcvtns,fcvtas}"},
		{"I(V)", "aarch64.neon.{uaddv,umaxv,uminv,uaddlv,saddv,smaxv,sminv,saddlv,uaddlp,saddlp}"},
		{"F(V)", "aarch64.neon.{faddv,fmaxv,fminv}"},
		{"V(H0 H0)", "aarch64.neon.{umull,smull}"},
		{"I(W0)", "aarch64.neon.{sqxtn,uqxtn,sqxtun}"},
		{"I(W0 i32)", "aarch64.neon.{rshrn,sqshrn,uqshrn,sqshrun,sqrshrn,uqrshrn,sqrshrun}"},
		{"V(v16i8 0)", "aarch64.neon.tbl1"},
		{"V(v16i8 v16i8 0)", "aarch64.neon.tbl2"},
		{"V(v16i8 v16i8 v16i8 0)", "aarch64.neon.tbl3"},
		{"V(v16i8 v16i8 v16i8 v16i8 0)", "aarch64.neon.tbl4"},
		{"i32(i32 i32)", "aarch64.{crc32b,crc32h,crc32w,crc32cb,crc32ch,crc32cw}"},
		{"i32(i32 i64)", "aarch64.{crc32x,crc32cx}"},
	}},
	{readsArgs, benign, []intrinsicRow{
		{"V 0(P)", "aarch64.neon.{ld2,ld1x2}"},
		{"V 0 0(P)", "aarch64.neon.{ld3,ld1x3}"},
		{"V 0 0 0(P)", "aarch64.neon.{ld4,ld1x4}"},
	}},
	{readsArgs | writesArgs, benign, []intrinsicRow{
		{"(V 0 P:n)", "aarch64.neon.{st2,st1x2}"},
		{"(V 0 0 P:n)", "aarch64.neon.{st3,st1x3}"},
		{"(V 0 0 0 P:n)", "aarch64.neon.{st4,st1x4}"},
	}},
	{anyMemory, noUnwind, []intrinsicRow{
		{"(i32)", "aarch64.{hint,isb,dmb,dsb}"},
	}},
}

// FamilyNEON is the intrinsics of AArch64's vector unit.
const FamilyNEON IntrinsicFamily = "aarch64.neon."

// IsLanewise reports whether an intrinsic on vectors is the same intrinsic on each lane alone.
func (id IntrinsicID) IsLanewise() bool {
	// The signatures of the others name a vector: V, or a type such as v4i32.
	return id.HasAttr(AttrSpeculatable) && !strings.ContainsAny(intrinsics[id].signature, "Vv")
}

// Unconstrained returns the intrinsic that a constrained one is the strict form of, such as llvm.sqrt.
func (id IntrinsicID) Unconstrained() IntrinsicID {
	return intrinsicNamed(id.Operation(FamilyConstrained))
}

// wasmIntrinsics are those of WebAssembly's memory and of wasm_simd128.h.
var wasmIntrinsics = []intrinsicGroup{
	{readsAll, benign, []intrinsicRow{{"I(i32)", "wasm.memory.size"}}},
	{anyMemory, benign, []intrinsicRow{{"I(i32 0)", "wasm.memory.grow"}}},
	{noMemory, benign | speculatable, []intrinsicRow{
		{"i32(V)", "wasm.{alltrue,anytrue,bitmask}"},
		{"V(0 0)", "wasm.{avgr.unsigned,pmax,pmin}"},
		{"V(0 0 0)", "wasm.bitselect"},
		{"V(V)", "wasm.extadd.pairwise.{signed,unsigned}"},
		{"V(V 1)", "wasm.narrow.{signed,unsigned}"},
		{"v4i32(v8i16 v8i16)", "wasm.dot"},
		{"v8i16(v8i16 v8i16)", "wasm.q15mulr.sat.signed"},
		{"v16i8(v16i8 v16i8)", "wasm.swizzle"},
		{"v16i8(v16i8 v16i8 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)", "wasm.shuffle"},
	}},
}
