# The compiled code is called as an opaque closure: a typed function pointer, which Julia calls with its
# native convention, so arguments and results of any type pass without being boxed.

"Machine code for a call, which is right for as long as Julia's inferred code for it is valid."
mutable struct Compiled{Closure<:Core.OpaqueClosure}
    const inferred::CodeInstance
    const closure::Closure
end

"All that was compiled for each signature, as a task may still run in an older world."
const COMPILED = IdDict{Any,Vector{Compiled}}()
const COMPILER_LOCK = ReentrantLock()

function compile(@nospecialize(signature), world::UInt)::Compiled
    check_version()
    check_platform()
    Base.isdispatchtuple(signature) || fail("the types of ", call_text(signature), " are not all concrete",
        DataType in signature.parameters ? "; for an argument that is a type `T`, give `Type{T}`" : "")
    instance_of(signature, world) # fails if there is no such method
    arguments = Tuple{Int,signature.parameters...}
    body = body_of(instance_of(Tuple{Entry,arguments.parameters...}, world), world)
    body === nothing && fail("Julia cannot infer ", call_text(signature))
    ir, symbols = link(body)
    optimised = run_tenon(["opt", "-passes=alloc-opt", "-S"], ir)
    context = @llvm LLVMOrcCreateNewThreadSafeContext()::Handle
    native, wrapper = try
        m = parse_module(@llvm(LLVMOrcThreadSafeContextGetContext(context::Handle)::Handle), optimised)
        lower!(m)
        jit!(m, context, symbols)
    finally
        @llvm LLVMOrcDisposeThreadSafeContext(context::Handle)::Cvoid # the JIT has a reference of its own
    end

    type = Core.OpaqueClosure{arguments,body.code.rettype}
    values = (captures=(), world=fieldtype(type, :world)(world), source=body.instance.def, invoke=wrapper, specptr=native)
    fields = Any[values[name] for name in fieldnames(type)]
    Compiled(body.code, ccall(:jl_new_structv, Any, (Any, Ptr{Any}, UInt32), type, fields, length(fields)))
end

"The code for a call in the world of the running task."
function compiled_for(@nospecialize(signature))::Compiled
    world = current_world()
    @lock COMPILER_LOCK begin
        versions = get!(Vector{Compiled}, COMPILED, signature)
        index = findlast(version -> is_valid(version.inferred, world), versions)
        index === nothing || return versions[index]
        # The compiler is not to be inferred as a part of each caller.
        last(push!(versions, Base.invokelatest(compile, signature, world)))
    end
end

"""
    Tenon.Optimized

A function that [`Tenon.optimize`](@ref) returns.
"""
mutable struct Optimized{F,Closure} <: Function
    const f::F
    const signature::DataType
    @atomic compiled::Compiled{Closure}
end

Base.show(io::IO, g::Optimized) = print(io, "Tenon.Optimized of ", call_text(g.signature))
Base.show(io::IO, ::MIME"text/plain", g::Optimized) = show(io, g)

@noinline function recompile!(g::Optimized{F,Closure})::Compiled{Closure} where {F,Closure}
    compiled = compiled_for(g.signature)
    compiled isa Compiled{Closure} ||
        fail("since a method was redefined, ", call_text(g.signature), " returns ", compiled.inferred.rettype, "; call Tenon.optimize again")
    @atomic :release g.compiled = compiled
end

"How many arguments the user passes: the closure also takes an `Int` and the function."
arity(::Optimized{F,<:Core.OpaqueClosure{Arguments}}) where {F,Arguments} = fieldcount(Arguments) - 2

@noinline wrong_count(g::Optimized, count::Int) = fail(call_text(g.signature), " was called with ", counted(count, "argument"))

@inline function (g::Optimized)(arguments::Vararg{Any,N}) where {N}
    N == arity(g) || wrong_count(g, N)
    compiled = @atomic :acquire g.compiled
    is_valid(compiled.inferred, current_world()) || (compiled = recompile!(g))
    compiled.closure(0, g.f, arguments...)
end

"""
    Tenon.optimize(f, types) -> Optimized

A function that does what `f` does for arguments of the concrete `types`, compiled with Tenon's
`alloc-opt` pass. The pass also runs on the methods of yours that `f` calls.

Compiled code calls the result directly, without allocating, if it is a `const` or an argument. After a
method that it depends on is redefined, its next call compiles it again, or throws a
[`Tenon.TenonError`](@ref) if the return type has changed.

    const fast_step! = Tenon.optimize(step!, (World, Float64))
    fast_step!(world, 0.01)
"""
function optimize(f, @nospecialize(types::Union{Tuple,Type{<:Tuple}}))::Optimized
    signature = Base.signature_type(f, types)
    compiled = compiled_for(signature)
    Optimized{Core.Typeof(f),typeof(compiled.closure)}(f, signature, compiled)
end

function call_optimized(f, arguments...; keywords...)
    isempty(keywords) || return call_optimized(Core.kwcall, values(keywords), f, arguments...)
    optimize(f, map(Core.Typeof, arguments))(arguments...)
end

"""
    @tenon f(x)

Run one call through [`Tenon.optimize`](@ref), with the types of its arguments. Keywords work too.
The code is kept for later calls, but finding it takes a lock and allocates, so keep this out of inner loops.
"""
macro tenon(call)
    Meta.isexpr(call, :call) && !(call.args[1] isa Symbol && Base.isoperator(call.args[1]) && startswith(string(call.args[1]), r"\.[^.]")) ||
        throw(ArgumentError("@tenon takes a call of a function, such as `@tenon f(x)`"))
    f, arguments = call.args[1], call.args[2:end]
    keywords = filter(argument -> Meta.isexpr(argument, :parameters), arguments)
    esc(Expr(:call, call_optimized, keywords..., f, filter(argument -> !Meta.isexpr(argument, :parameters), arguments)...))
end
