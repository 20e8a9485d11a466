package ir

// checkedIntrinsics are those of other targets for which the verifier has a rule beyond the signature.
var checkedIntrinsics = []intrinsicGroup{
	{anyMemory, noFree | noUnwind | willReturn, []intrinsicRow{
		{"i64(P)", "aarch64.{ldxr,ldaxr}"},
		{"i32(i64 P)", "aarch64.{stxr,stlxr}"},
	}},
	{anyMemory, noUnwind, []intrinsicRow{
		{"i32(P)", "arm.{ldrex,ldaex}"},
		{"i32(i32 P)", "arm.{strex,stlex}"},
	}},
	{anyMemory, convergent | noUnwind, []intrinsicRow{
		{"(i32 #i32)", "amdgcn.init.exec.from.input"},
		{"(#i32)", "nvvm.setmaxnreg.{inc.sync.aligned.u32,dec.sync.aligned.u32}"},
	}},
}

// ElementTypeArg returns the argument of the intrinsic that needs the attribute elementtype, or -1.
func (id IntrinsicID) ElementTypeArg() int {
	switch id {
	case IntrPreserveArrayAccessIndex, IntrPreserveStructAccessIndex, IntrAarch64Ldxr, IntrAarch64Ldaxr, IntrArmLdrex, IntrArmLdaex:
		return 0
	case IntrAarch64Stxr, IntrAarch64Stlxr, IntrArmStrex, IntrArmStlex:
		return 1
	}
	return -1
}
