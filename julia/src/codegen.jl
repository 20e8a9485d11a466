# All that differs between the compilers of Julia 1.10, 1.11 and 1.12.

const CC = Core.Compiler

"Whether the code generator is handed the typed IR, and does not take it from Julia's cache."
const TAKES_SOURCE = hasmethod(InteractiveUtils._dump_function_llvm, Tuple{MethodInstance,CodeInfo,Bool,Bool,Bool,Bool,Symbol,Base.CodegenParams})

function check_version(version::VersionNumber=VERSION)
    v"1.10-" <= version < v"1.13-" || fail("this is Julia $version, and the package knows the compilers of Julia 1.10 to 1.12 only")
end

"The world in which the running code sees methods."
current_world() = ccall(:jl_get_tls_world_age, UInt, ())

"A call as the user would write it, such as `f(::Int64)`."
call_text(@nospecialize(signature)) = sprint(Base.show_tuple_as_call, Symbol(""), signature)

"The method that a call with these types runs, specialised for them."
function instance_of(@nospecialize(signature), world::UInt)::MethodInstance
    found = Base._which(signature; world, raise=false)
    found === nothing && fail("no one method matches ", call_text(signature))
    found.method.module === Core && signature.parameters[1] <: Core.Builtin && fail(call_text(signature), " is a builtin, and has no code to read")
    CC.specialize_method(found)
end

"""
What Julia compiles for a call that is not inlined. It does not specialise a method on a function, a type
or variable arguments that the method only passes on, so `f(g) = h(g)` becomes `f(::Function)`.
"""
function as_compiled(instance::MethodInstance)::MethodInstance
    method = instance.def::Method
    widened = CC.get_compileable_sig(method, instance.specTypes, instance.sparam_vals)
    widened === nothing && return instance
    _, parameters = ccall(:jl_type_intersection_with_env, Any, (Any, Any), widened, method.sig)
    CC.specialize_method(method, widened, parameters)
end

instance_of(target::MethodInstance) = target
instance_of(target::CodeInstance) = target.def isa MethodInstance ? target.def : target.def.def

is_valid(code::CodeInstance, world::UInt) = code.min_world <= world <= code.max_world

"What Julia has inferred or compiled for a method, and is valid in a world."
function cached_code(instance::MethodInstance, world::UInt)::Vector{CodeInstance}
    found = CodeInstance[]
    code = isdefined(instance, :cache) ? instance.cache : nothing
    while code !== nothing
        native = @static VERSION >= v"1.11-" ? code.owner === nothing && code.def === instance : true
        native && is_valid(code, world) && push!(found, code)
        code = isdefined(code, :next) ? code.next : nothing
    end
    found
end

"The result of inferring a method, whose range of worlds Julia ends when something that it depends on is redefined."
function inferred(instance::MethodInstance, world::UInt)::Union{CodeInstance,Nothing}
    interpreter = CC.NativeInterpreter(world)
    @static if hasmethod(CC.typeinf_type, Tuple{CC.NativeInterpreter,MethodInstance})
        CC.typeinf_type(interpreter, instance)
    else
        CC.typeinf_type(interpreter, instance.def, instance.specTypes, instance.sparam_vals)
    end
    called_code(instance, world)
end

"The inferred code whose calling convention an `invoke` of a target uses, if it has any."
called_code(target::CodeInstance, ::UInt) = target
function called_code(target::MethodInstance, world::UInt)
    found = cached_code(target, world)
    index = findfirst(code -> VERSION >= v"1.12-" || isdefined(code, :inferred), found)
    index === nothing ? nothing : found[index]
end

"A method's optimised typed IR."
struct Body
    instance::MethodInstance
    code::CodeInstance
    source::CodeInfo
    world::UInt
end

"The typed IR of the target of an `invoke`, or `nothing` if Julia cannot infer it."
function body_of(target::Union{MethodInstance,CodeInstance}, world::UInt)::Union{Body,Nothing}
    instance = instance_of(target)
    code = target isa CodeInstance ? target : inferred(instance, world)
    code === nothing && return nothing
    interpreter = CC.NativeInterpreter(world)
    source = @static TAKES_SOURCE ? CC.typeinf_code(interpreter, instance, true) : CC.typeinf_ext_toplevel(interpreter, instance)
    source isa Tuple && (source = source[1])
    source isa CodeInfo || return nothing
    # The return type decides the calling convention, and inferring a recursive method again may narrow it.
    source.rettype = code.rettype
    Body(instance, code, source, world)
end

"The LLVM module of a method, as text."
function emit(body::Body; optimize::Bool)::String
    parameters = Base.CodegenParams(debug_info_kind=Cint(2)) # line tables
    dump(from) = InteractiveUtils._dump_function_llvm(body.instance, from, false, false, true, optimize, :none, parameters)
    @static TAKES_SOURCE && return dump(body.source)
    # Julia drops the source of compiled code from its cache, and would infer it again, perhaps differently.
    kept = body.code.inferred
    setfield!(body.code, :inferred, body.source, :release)
    try
        dump(body.world)
    finally
        setfield!(body.code, :inferred, kept, :release)
    end
end

"The source lines of a statement, from the method's own to that of the innermost inlined call."
function lines_of(body::Body, pc::Int)::Vector{Int}
    @static if VERSION >= v"1.12-"
        Int[place.line for place in Base.IRShow.buildLineInfoNode(body.source.debuginfo, body.instance, pc)]
    else
        lines, index = Int[], body.source.codelocs[pc]
        while index > 0
            place = body.source.linetable[index]::Core.LineInfoNode
            pushfirst!(lines, place.line)
            index = place.inlined_at
        end
        lines
    end
end

function has_own_signature(code::CodeInstance)::Bool
    # Julia 1.10 declares this byte of flags as a Bool.
    field = Base.fieldindex(CodeInstance, hasfield(CodeInstance, :isspecsig) ? :isspecsig : :specsigflags)
    GC.@preserve code isodd(unsafe_load(Ptr{UInt8}(pointer_from_objref(code)) + fieldoffset(CodeInstance, field)))
end

is_constant(code::CodeInstance) = code.invoke == unsafe_load(cglobal(:jl_fptr_const_return_addr, Ptr{Cvoid}))

"""
The address of machine code for an `invoke`, or `nothing` if Julia has none with the convention that
the caller uses: its own signature if `specialised`, and otherwise an array of boxed arguments.
"""
function address_of(code::CodeInstance, specialised::Bool, world::UInt)::Union{Ptr{Cvoid},Nothing}
    instance = instance_of(code)
    function fits(other::CodeInstance)
        (other.invoke == C_NULL || other.specptr == C_NULL || other.rettype !== code.rettype) && return false
        specialised ? has_own_signature(other) : other.invoke == unsafe_load(cglobal(:jl_fptr_args_addr, Ptr{Cvoid}))
    end
    fits(code) && return code.specptr
    ccall(:jl_compile_method_instance, Cvoid, (Any, Ptr{Cvoid}, UInt), instance, C_NULL, world)
    for other in cached_code(instance, world)
        fits(other) && return other.specptr
    end
    nothing
end
