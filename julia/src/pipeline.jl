# Julia's own LLVM passes. LLVM's C interface cannot register them, so the pass builder is made
# through its C++ symbols, in zeroed buffers that are larger than any version needs and are never freed.

function check_platform()
    Sys.islinux() && Sys.ARCH === :x86_64 || fail("Tenon.optimize runs on x86-64 Linux only, and this is $(Sys.MACHINE)")
    ccall(:jl_generating_output, Cint, ()) == 0 || fail("the code of Tenon.optimize cannot be precompiled; call it in `__init__`, or later")
    ccall(:jl_is_in_pure_context, Bool, ()) && fail("Tenon.optimize cannot compile inside a generated function")
end

storage() = Libc.calloc(1, 1 << 14)

struct Pipeline
    passes::Handle
    function_analyses::Handle
    module_analyses::Handle
    preserved::Handle
end

"Room for LLVM's `PipelineTuningOptions`."
struct Tuning
    words::NTuple{8,UInt64}
end

function host_machine()::Handle
    triple, target, message = Sys.MACHINE, Ref{Handle}(), Ref{Ptr{UInt8}}(C_NULL)
    failed = @llvm LLVMGetTargetFromTriple(triple::Cstring, target::Ref{Handle}, message::Ref{Ptr{UInt8}})::Cint
    failed == 0 || fail(take_message(message[]))
    cpu, features = take_message(@llvm LLVMGetHostCPUName()::Ptr{UInt8}), take_message(@llvm LLVMGetHostCPUFeatures()::Ptr{UInt8})
    @llvm LLVMCreateTargetMachine(target[]::Handle, triple::Cstring, cpu::Cstring, features::Cstring, 2::Cint, 0::Cint, 0::Cint)::Handle
end

"A pipeline in the syntax of `opt -passes`. `machine` gives its cost model, and may be null."
function Pipeline(text::String, machine::Handle)
    tuning = Ref(Tuning(ntuple(_ -> UInt64(0), 8)))
    @llvm _ZN4llvm21PipelineTuningOptionsC1Ev(tuning::Ref{Tuning})::Cvoid
    optional = Base.libllvm_version < v"16" ? "NS_8OptionalINS_10PGOOptionsEEE" : "St8optionalINS_10PGOOptionsEE"
    builder = storage()
    # The tuning options are the only argument on the stack, so their size does not move the others.
    @llvm ("_ZN4llvm11PassBuilderC1EPNS_13TargetMachineENS_21PipelineTuningOptionsE$(optional)PNS_28PassInstrumentationCallbacksE")(
        builder::Handle, machine::Handle, tuning[]::Tuning, storage()::Handle, C_NULL::Handle)::Cvoid
    ccall(:jl_register_passbuilder_callbacks, Cvoid, (Handle,), builder)
    loops, functions, components, modules = map((
        "20registerLoopAnalyses" => "INS_4LoopEJRNS_27LoopStandardAnalysisResultsEEE", "24registerFunctionAnalyses" => "INS_8FunctionEJEE",
        "21registerCGSCCAnalyses" => "INS_13LazyCallGraph3SCCEJRS1_EE", "22registerModuleAnalyses" => "INS_6ModuleEJEE",
    )) do (register, unit)
        manager = storage()
        @llvm ("_ZN4llvm15AnalysisManager$(unit)C1Ev")(manager::Handle)::Cvoid
        @llvm ("_ZN4llvm11PassBuilder$(register)ERNS_15AnalysisManager$(replace(unit, "S1_" => "S2_"))E")(builder::Handle, manager::Handle)::Cvoid
        manager
    end
    @llvm ("_ZN4llvm11PassBuilder20crossRegisterProxiesERNS_15AnalysisManagerINS_4LoopEJRNS_27LoopStandardAnalysisResultsEEEE" *
           "RNS1_INS_8FunctionEJEEERNS1_INS_13LazyCallGraph3SCCEJRSA_EEERNS1_INS_6ModuleEJEEE")(
        builder::Handle, loops::Handle, functions::Handle, components::Handle, modules::Handle)::Cvoid
    passes, error = storage(), Ref{Handle}(C_NULL)
    @llvm _ZN4llvm11PassBuilder17parsePassPipelineERNS_11PassManagerINS_6ModuleENS_15AnalysisManagerIS2_JEEEJEEENS_9StringRefE(
        error::Ref{Handle}, builder::Handle, passes::Handle, text::Ptr{UInt8}, sizeof(text)::Csize_t)::Handle
    check_error(error[], "build the pipeline $text")
    Pipeline(passes, functions, modules, storage())
end

const PIPELINES = Dict{String,Pipeline}()

function run_passes!(m::Handle, text::String; tuned::Bool)
    p = get!(() -> Pipeline(text, tuned ? host_machine() : C_NULL), PIPELINES, text)
    @llvm _ZN4llvm11PassManagerINS_6ModuleENS_15AnalysisManagerIS1_JEEEJEE3runERS1_RS3_(
        p.preserved::Handle, p.passes::Handle, m::Handle, p.module_analyses::Handle)::Handle
    @llvm _ZN4llvm15AnalysisManagerINS_8FunctionEJEE5clearEv(p.function_analyses::Handle)::Cvoid
    @llvm _ZN4llvm15AnalysisManagerINS_6ModuleEJEE5clearEv(p.module_analyses::Handle)::Cvoid
end

"""
Run Julia's optimiser, but leave the collector's intrinsics as they are. Tenon's pass then starts from
all that Julia can remove, so the result never allocates more than plain Julia does.
"""
function simplify!(m::Handle)
    # The pipeline ends by deleting one list of non-integral pointers from the data layout, and then
    # runs passes that could hide references in integers. With two lists, one stays.
    layout = unsafe_string(@llvm LLVMGetDataLayoutStr(m::Handle)::Cstring)
    @llvm LLVMSetDataLayout(m::Handle, replace(layout, r"-ni(:\d+)+" => s"\0\0")::Cstring)::Cvoid
    # Vectorising and unrolling wait for `lower!`, when the loops have lost their allocations.
    set_attribute!(m, "noimplicitfloat", true)
    run_passes!(m, "julia<level=2;no_lower_intrinsics>"; tuned=false)
    set_attribute!(m, "noimplicitfloat", false)
    @llvm LLVMSetDataLayout(m::Handle, layout::Cstring)::Cvoid
end

"Run all of Julia's pipeline, after which a module is ready for the JIT."
lower!(m::Handle) = run_passes!(m, "julia<level=$(max(2, Base.JLOptions().opt_level))>"; tuned=true)
