package ir

// An AttrKind names an attribute. The comments say what an attribute's Int holds.
type AttrKind uint8

// The attributes, in the order that they are written.
const (
	AttrNone AttrKind = iota
	AttrAllocAlign
	AttrAllocPtr
	AttrAlwaysInline
	AttrArgMemOnly
	AttrBuiltin
	AttrCold
	AttrConvergent
	AttrCoroOnlyDestroyWhenComplete
	AttrCoroElideSafe
	AttrDeadOnReturn // bytes, or 0 for the whole object
	AttrDeadOnUnwind
	AttrDisableSanitizerInstrumentation
	AttrFlatten
	AttrFnRetThunkExtern
	AttrHot
	AttrHybridPatchable
	AttrImmArg
	AttrInReg
	AttrInaccessibleMemOnly
	AttrInaccessibleMemOrArgMemOnly
	AttrInlineHint
	AttrJumpTable
	AttrMinSize
	AttrMustProgress
	AttrNaked
	AttrNest
	AttrNoAlias
	AttrNoBuiltin
	AttrNoCallback
	AttrNoCapture
	AttrNoCfCheck
	AttrNoCreateUndefOrPoison
	AttrNoDivergenceSource
	AttrNoDuplicate
	AttrNoExt
	AttrNoFree
	AttrNoIPA
	AttrNoImplicitFloat
	AttrNoInline
	AttrNoMerge
	AttrNoOutline
	AttrNoProfile
	AttrNoRecurse
	AttrNoRedZone
	AttrNoReturn
	AttrNoSanitizeBounds
	AttrNoSanitizeCoverage
	AttrNoSync
	AttrNoUndef
	AttrNoUnwind
	AttrNonLazyBind
	AttrNonNull
	AttrNullPointerIsValid
	AttrOptForFuzzing
	AttrOptDebug
	AttrOptSize
	AttrOptNone
	AttrPresplitCoroutine
	AttrReadNone
	AttrReadOnly
	AttrReturned
	AttrReturnsTwice
	AttrSignExt
	AttrSafeStack
	AttrSanitizeAddress
	AttrSanitizeAllocToken
	AttrSanitizeHWAddress
	AttrSanitizeMemTag
	AttrSanitizeMemory
	AttrSanitizeNumericalStability
	AttrSanitizeRealtime
	AttrSanitizeRealtimeBlocking
	AttrSanitizeThread
	AttrSanitizeType
	AttrShadowCallStack
	AttrSkipProfile
	AttrSpeculatable
	AttrSpeculativeLoadHardening
	AttrSSP
	AttrSSPReq
	AttrSSPStrong
	AttrStrictFP
	AttrSwiftAsync
	AttrSwiftError
	AttrSwiftSelf
	AttrWillReturn
	AttrWritable
	AttrWriteOnly
	AttrZeroExt
	AttrByRef
	AttrByVal
	AttrElementType
	AttrInAlloca
	AttrPreallocated
	AttrSRet
	AttrAlign                 // bytes
	AttrAllocKind             // a set of the bits in AllocKinds
	AttrAllocSize             // size parameter<<32 | count parameter, or NoAllocCount
	AttrCaptures              // a Captures for other ways<<4 | one for the result
	AttrDenormalFPEnv         // four of DenormalModes, from the lowest bits up: output, input, then the same for float
	AttrDereferenceable       // bytes
	AttrDereferenceableOrNull // bytes
	AttrMemory                // a MemoryEffects
	AttrNoFPClass             // a set of the bits in FloatClasses
	AttrAlignStack            // bytes
	AttrUWTable               // 1 for sync, 2 for async
	AttrVScaleRange           // least<<32 | most, or 0 for no bound
	AttrRange
	AttrInitializes
	AttrString // "key"="value"

	NumAttrKinds
)

// An AttrForm says which field of an Attr holds its argument.
type AttrForm uint8

// The forms of attribute.
const (
	AttrFormFlag AttrForm = iota
	AttrFormType
	AttrFormInt
	AttrFormBounds
	AttrFormString
)

// An AttrPlace is a set of the places where an attribute may stand.
type AttrPlace uint8

// The places of attributes.
const (
	OnFunction AttrPlace = 1 << iota
	OnParam
	OnResult
)

var attrKinds = [NumAttrKinds]struct {
	name   string
	code   uint8 // in bitcode
	places AttrPlace
	form   AttrForm
}{
	AttrAllocAlign:                      {"allocalign", 80, OnParam, AttrFormFlag},
	AttrAllocPtr:                        {"allocptr", 81, OnParam, AttrFormFlag},
	AttrAlwaysInline:                    {"alwaysinline", 2, OnFunction, AttrFormFlag},
	AttrArgMemOnly:                      {"argmemonly", 45, OnFunction, AttrFormFlag},
	AttrBuiltin:                         {"builtin", 35, OnFunction, AttrFormFlag},
	AttrCold:                            {"cold", 36, OnFunction, AttrFormFlag},
	AttrConvergent:                      {"convergent", 43, OnFunction, AttrFormFlag},
	AttrCoroOnlyDestroyWhenComplete:     {"coro_only_destroy_when_complete", 90, OnFunction, AttrFormFlag},
	AttrCoroElideSafe:                   {"coro_elide_safe", 98, OnFunction, AttrFormFlag},
	AttrDeadOnReturn:                    {"dead_on_return", 103, OnParam, AttrFormInt},
	AttrDeadOnUnwind:                    {"dead_on_unwind", 91, OnParam, AttrFormFlag},
	AttrDisableSanitizerInstrumentation: {"disable_sanitizer_instrumentation", 78, OnFunction, AttrFormFlag},
	AttrFlatten:                         {"flatten", 108, OnFunction, AttrFormFlag},
	AttrFnRetThunkExtern:                {"fn_ret_thunk_extern", 84, OnFunction, AttrFormFlag},
	AttrHot:                             {"hot", 72, OnFunction, AttrFormFlag},
	AttrHybridPatchable:                 {"hybrid_patchable", 95, OnFunction, AttrFormFlag},
	AttrImmArg:                          {"immarg", 60, OnParam, AttrFormFlag},
	AttrInReg:                           {"inreg", 5, OnParam | OnResult, AttrFormFlag},
	AttrInaccessibleMemOnly:             {"inaccessiblememonly", 49, OnFunction, AttrFormFlag},
	AttrInaccessibleMemOrArgMemOnly:     {"inaccessiblemem_or_argmemonly", 50, OnFunction, AttrFormFlag},
	AttrInlineHint:                      {"inlinehint", 4, OnFunction, AttrFormFlag},
	AttrJumpTable:                       {"jumptable", 40, OnFunction, AttrFormFlag},
	AttrMinSize:                         {"minsize", 6, OnFunction, AttrFormFlag},
	AttrMustProgress:                    {"mustprogress", 70, OnFunction, AttrFormFlag},
	AttrNaked:                           {"naked", 7, OnFunction, AttrFormFlag},
	AttrNest:                            {"nest", 8, OnParam, AttrFormFlag},
	AttrNoAlias:                         {"noalias", 9, OnParam | OnResult, AttrFormFlag},
	AttrNoBuiltin:                       {"nobuiltin", 10, OnFunction, AttrFormFlag},
	AttrNoCallback:                      {"nocallback", 71, OnFunction, AttrFormFlag},
	AttrNoCapture:                       {"nocapture", 11, OnParam, AttrFormFlag},
	AttrNoCfCheck:                       {"nocf_check", 56, OnFunction, AttrFormFlag},
	AttrNoCreateUndefOrPoison:           {"nocreateundeforpoison", 105, OnFunction, AttrFormFlag},
	AttrNoDivergenceSource:              {"nodivergencesource", 100, OnFunction, AttrFormFlag},
	AttrNoDuplicate:                     {"noduplicate", 12, OnFunction, AttrFormFlag},
	AttrNoExt:                           {"noext", 99, OnParam | OnResult, AttrFormFlag},
	AttrNoFree:                          {"nofree", 62, OnFunction | OnParam, AttrFormFlag},
	AttrNoIPA:                           {"noipa", 109, OnFunction, AttrFormFlag},
	AttrNoImplicitFloat:                 {"noimplicitfloat", 13, OnFunction, AttrFormFlag},
	AttrNoInline:                        {"noinline", 14, OnFunction, AttrFormFlag},
	AttrNoMerge:                         {"nomerge", 66, OnFunction, AttrFormFlag},
	AttrNoOutline:                       {"nooutline", 107, OnFunction, AttrFormFlag},
	AttrNoProfile:                       {"noprofile", 73, OnFunction, AttrFormFlag},
	AttrNoRecurse:                       {"norecurse", 48, OnFunction, AttrFormFlag},
	AttrNoRedZone:                       {"noredzone", 16, OnFunction, AttrFormFlag},
	AttrNoReturn:                        {"noreturn", 17, OnFunction, AttrFormFlag},
	AttrNoSanitizeBounds:                {"nosanitize_bounds", 79, OnFunction, AttrFormFlag},
	AttrNoSanitizeCoverage:              {"nosanitize_coverage", 76, OnFunction, AttrFormFlag},
	AttrNoSync:                          {"nosync", 63, OnFunction, AttrFormFlag},
	AttrNoUndef:                         {"noundef", 68, OnParam | OnResult, AttrFormFlag},
	AttrNoUnwind:                        {"nounwind", 18, OnFunction, AttrFormFlag},
	AttrNonLazyBind:                     {"nonlazybind", 15, OnFunction, AttrFormFlag},
	AttrNonNull:                         {"nonnull", 39, OnParam | OnResult, AttrFormFlag},
	AttrNullPointerIsValid:              {"null_pointer_is_valid", 67, OnFunction, AttrFormFlag},
	AttrOptForFuzzing:                   {"optforfuzzing", 57, OnFunction, AttrFormFlag},
	AttrOptDebug:                        {"optdebug", 88, OnFunction, AttrFormFlag},
	AttrOptSize:                         {"optsize", 19, OnFunction, AttrFormFlag},
	AttrOptNone:                         {"optnone", 37, OnFunction, AttrFormFlag},
	AttrPresplitCoroutine:               {"presplitcoroutine", 83, OnFunction, AttrFormFlag},
	AttrReadNone:                        {"readnone", 20, OnFunction | OnParam, AttrFormFlag},
	AttrReadOnly:                        {"readonly", 21, OnFunction | OnParam, AttrFormFlag},
	AttrReturned:                        {"returned", 22, OnParam, AttrFormFlag},
	AttrReturnsTwice:                    {"returns_twice", 23, OnFunction, AttrFormFlag},
	AttrSignExt:                         {"signext", 24, OnParam | OnResult, AttrFormFlag},
	AttrSafeStack:                       {"safestack", 44, OnFunction, AttrFormFlag},
	AttrSanitizeAddress:                 {"sanitize_address", 30, OnFunction, AttrFormFlag},
	AttrSanitizeAllocToken:              {"sanitize_alloc_token", 104, OnFunction, AttrFormFlag},
	AttrSanitizeHWAddress:               {"sanitize_hwaddress", 55, OnFunction, AttrFormFlag},
	AttrSanitizeMemTag:                  {"sanitize_memtag", 64, OnFunction, AttrFormFlag},
	AttrSanitizeMemory:                  {"sanitize_memory", 32, OnFunction, AttrFormFlag},
	AttrSanitizeNumericalStability:      {"sanitize_numerical_stability", 93, OnFunction, AttrFormFlag},
	AttrSanitizeRealtime:                {"sanitize_realtime", 96, OnFunction, AttrFormFlag},
	AttrSanitizeRealtimeBlocking:        {"sanitize_realtime_blocking", 97, OnFunction, AttrFormFlag},
	AttrSanitizeThread:                  {"sanitize_thread", 31, OnFunction, AttrFormFlag},
	AttrSanitizeType:                    {"sanitize_type", 101, OnFunction, AttrFormFlag},
	AttrShadowCallStack:                 {"shadowcallstack", 58, OnFunction, AttrFormFlag},
	AttrSkipProfile:                     {"skipprofile", 85, OnFunction, AttrFormFlag},
	AttrSpeculatable:                    {"speculatable", 53, OnFunction, AttrFormFlag},
	AttrSpeculativeLoadHardening:        {"speculative_load_hardening", 59, OnFunction, AttrFormFlag},
	AttrSSP:                             {"ssp", 26, OnFunction, AttrFormFlag},
	AttrSSPReq:                          {"sspreq", 27, OnFunction, AttrFormFlag},
	AttrSSPStrong:                       {"sspstrong", 28, OnFunction, AttrFormFlag},
	AttrStrictFP:                        {"strictfp", 54, OnFunction, AttrFormFlag},
	AttrSwiftAsync:                      {"swiftasync", 75, OnParam, AttrFormFlag},
	AttrSwiftError:                      {"swifterror", 47, OnParam, AttrFormFlag},
	AttrSwiftSelf:                       {"swiftself", 46, OnParam, AttrFormFlag},
	AttrWillReturn:                      {"willreturn", 61, OnFunction, AttrFormFlag},
	AttrWritable:                        {"writable", 89, OnParam, AttrFormFlag},
	AttrWriteOnly:                       {"writeonly", 52, OnFunction | OnParam, AttrFormFlag},
	AttrZeroExt:                         {"zeroext", 34, OnParam | OnResult, AttrFormFlag},
	AttrByRef:                           {"byref", 69, OnParam, AttrFormType},
	AttrByVal:                           {"byval", 3, OnParam, AttrFormType},
	AttrElementType:                     {"elementtype", 77, OnParam, AttrFormType},
	AttrInAlloca:                        {"inalloca", 38, OnParam, AttrFormType},
	AttrPreallocated:                    {"preallocated", 65, OnFunction | OnParam, AttrFormType},
	AttrSRet:                            {"sret", 29, OnParam, AttrFormType},
	AttrAlign:                           {"align", 1, OnParam | OnResult, AttrFormInt},
	AttrAllocKind:                       {"allockind", 82, OnFunction, AttrFormInt},
	AttrAllocSize:                       {"allocsize", 51, OnFunction, AttrFormInt},
	AttrCaptures:                        {"captures", 102, OnParam, AttrFormInt},
	AttrDenormalFPEnv:                   {"denormal_fpenv", 106, OnFunction, AttrFormInt},
	AttrDereferenceable:                 {"dereferenceable", 41, OnParam | OnResult, AttrFormInt},
	AttrDereferenceableOrNull:           {"dereferenceable_or_null", 42, OnParam | OnResult, AttrFormInt},
	AttrMemory:                          {"memory", 86, OnFunction, AttrFormInt},
	AttrNoFPClass:                       {"nofpclass", 87, OnParam | OnResult, AttrFormInt},
	AttrAlignStack:                      {"alignstack", 25, OnFunction | OnParam | OnResult, AttrFormInt},
	AttrUWTable:                         {"uwtable", 33, OnFunction, AttrFormInt},
	AttrVScaleRange:                     {"vscale_range", 74, OnFunction, AttrFormInt},
	AttrRange:                           {"range", 92, OnParam | OnResult, AttrFormBounds},
	AttrInitializes:                     {"initializes", 94, OnParam, AttrFormBounds},
	AttrString:                          {"", 0, OnFunction | OnParam | OnResult, AttrFormString},
}

// String returns the attribute's keyword.
func (k AttrKind) String() string { return attrKinds[k].name }

// Code returns the number that bitcode gives the attribute.
func (k AttrKind) Code() uint8 { return attrKinds[k].code }

// Places returns where the attribute may stand.
func (k AttrKind) Places() AttrPlace { return attrKinds[k].places }

// Form returns the form of the attribute's argument.
func (k AttrKind) Form() AttrForm { return attrKinds[k].form }

// NoAllocCount is the count parameter of an allocsize that has none.
const NoAllocCount = 1<<32 - 1

// The bits of allockind.
const (
	AllocKindAlloc = 1 << iota
	AllocKindRealloc
	AllocKindFree
	AllocKindUninitialized
	AllocKindZeroed
	AllocKindAligned
)

// The spellings of attributes' arguments. A row that covers several bits comes before those that it covers.
var (
	AllocKinds   = Enum{{"alloc", 1}, {"realloc", 2}, {"free", 4}, {"uninitialized", 8}, {"zeroed", 16}, {"aligned", 32}}
	FloatClasses = Enum{
		{"all", 0x3ff}, {"nan", 3}, {"snan", 1}, {"qnan", 2}, {"inf", 0x204}, {"ninf", 4}, {"pinf", 0x200},
		{"zero", 0x60}, {"nzero", 0x20}, {"pzero", 0x40}, {"sub", 0x90}, {"nsub", 0x10}, {"psub", 0x80},
		{"norm", 0x108}, {"nnorm", 8}, {"pnorm", 0x100},
	}
	CaptureComponents = Enum{{"address", 3}, {"address_is_null", 1}, {"provenance", 12}, {"read_provenance", 4}}
	DenormalModes     = Enum{{"ieee", 0}, {"preservesign", 1}, {"positivezero", 2}, {"dynamic", 3}}
	MemoryAccesses    = Enum{{"none", 0}, {"read", 1}, {"write", 2}, {"readwrite", 3}}
	MemoryLocations   = Enum{{"argmem", 0}, {"inaccessiblemem", 1}, {"errnomem", 2}, {"target_mem0", 4}, {"target_mem1", 5}}
)

// AttrAppliesTo reports whether a parameter or result of a type may have an attribute.
func (m *Module) AttrAppliesTo(kind AttrKind, t Type) bool {
	switch kind {
	case AttrSignExt, AttrZeroExt, AttrAllocAlign:
		return m.IsInt(t)
	case AttrNoAlias, AttrNoCapture, AttrCaptures, AttrNonNull, AttrReadNone, AttrReadOnly, AttrDereferenceable,
		AttrDereferenceableOrNull, AttrWritable, AttrDeadOnUnwind, AttrDeadOnReturn, AttrInitializes, AttrNest, AttrSwiftError,
		AttrPreallocated, AttrInAlloca, AttrByVal, AttrSRet, AttrByRef, AttrElementType, AttrAllocPtr:
		return m.IsPointer(t)
	case AttrAlign:
		return m.IsPointer(m.Scalar(t))
	case AttrRange:
		return m.IsInt(m.Scalar(t))
	case AttrNoFPClass:
		return m.HoldsFloats(t)
	}
	return kind != AttrNoUndef || t != Void
}
