# Joins the IR of a method and of the methods that it calls into one module.

"The most methods that one call of `optimize` compiles for the pass's sake. Others run Julia's code."
const MOST_METHODS = 200

"Objects whose addresses are in machine code. The JIT never frees code, so they stay for good."
const ROOTS = Any[]

const SERIAL = Ref(0)

"A method's unoptimised IR, with the objects that it refers to kept alive."
function emit_rooted(body::Body)::String
    # Julia may box a constant while it generates code, and forgets the box when the code is only for show.
    enabled = GC.enable(false)
    try
        ir = emit(body; optimize=false)
        for constant in eachmatch(r"^@\"(?:jl_global#|\+|-)[^\"]*\" = .*inttoptr \(i64 (\d+) to "m, ir)
            address = parse(UInt, constant[1])
            address < 4096 || push!(ROOTS, unsafe_pointer_to_objref(Ptr{Cvoid}(address)))
        end
        push!(ROOTS, body)
        ir
    finally
        GC.enable(enabled)
    end
end

"What in a method only Julia's own JIT can link, or `nothing`."
function unlinkable(body::Body)::Union{String,Nothing}
    for statement in body.source.code
        Meta.isexpr(statement, :cfunction) && return "`@cfunction`"
        Meta.isexpr(statement, :new_opaque_closure) && return "an opaque closure"
    end
    nothing
end

function is_standard(m::Module)::Bool
    root = Base.moduleroot(m)
    root === Base || root === Core || (path = pathof(root); path !== nothing && occursin(r"[/\\]stdlib[/\\]v1\.", path))
end

"Whether a type is, or has among its parameters, one that is not Julia's own."
function mentions_user_type(@nospecialize(type), depth::Int=0)::Bool
    type isa UnionAll && return mentions_user_type(type.body, depth)
    type isa Union && return mentions_user_type(type.a, depth) || mentions_user_type(type.b, depth)
    type isa DataType && depth < 6 || return false
    !is_standard(type.name.module) || any(parameter -> mentions_user_type(parameter, depth + 1), type.parameters)
end

"Whether the pass is likely to find anything in a callee: Julia's own methods on Julia's own types have been tuned by hand."
function is_worth_compiling(code::CodeInstance)::Bool
    instance = instance_of(code)
    code.rettype !== Union{} && (!is_standard(instance.def.module) || mentions_user_type(instance.specTypes))
end

"""
What is compiled for a call of `f` is a method of this type. It takes the place of the opaque closure
through which it is called, and so is passed as one pointer. The `Int` makes sure of the native
calling convention, which Julia skips if all arguments are boxed.
"""
mutable struct Entry end

(::Entry)(::Int, f, arguments...) = f(arguments...)

function describe(body::Body)::String
    signature = body.instance.specTypes
    call_text(signature <: Tuple{Entry,Vararg} ? Tuple{signature.parameters[3:end]...} : signature)
end

"A method that is to be in the module, under a name of its own."
struct Member
    body::Body
    symbol::String
end

struct Linker
    context::Handle
    members::Vector{Member}
    by_code::IdDict{CodeInstance,Member}
    "The function type under which each member is defined or called."
    types::Dict{String,Handle}
end

function add_member!(linker::Linker, body::Body)::Member
    obstacle = unlinkable(body)
    obstacle === nothing || fail("cannot compile ", describe(body), ", which has ", obstacle, "; move that into a `@noinline` function")
    member = Member(body, "julia_$(name_of(body.instance))_tenon_$(SERIAL[] += 1)")
    push!(linker.members, member)
    linker.by_code[body.code] = member
end

function claim_name!(linker::Linker, f::Handle, member::Member)
    get!(linker.types, member.symbol, value_type(f)) == value_type(f) ||
        fail("Julia compiles ", describe(member.body), " with another calling convention than its caller expects")
    # Two symbols of one module may stand for the same method.
    earlier = named_function(@llvm(LLVMGetGlobalParent(f::Handle)::Handle), member.symbol)
    earlier == C_NULL && return rename!(f, member.symbol)
    @llvm LLVMReplaceAllUsesWith(f::Handle, earlier::Handle)::Cvoid
    @llvm LLVMDeleteFunction(f::Handle)::Cvoid
end

"Bind a declared callee to a member of the module, or to the code that Julia has compiled for it."
function bind_callee!(linker::Linker, caller::Body, declared::Handle, target::Target, wanted::Bool)
    code = called_code(target, caller.world)::CodeInstance
    haskey(linker.by_code, code) && return claim_name!(linker, declared, linker.by_code[code])
    body = wanted || is_worth_compiling(code) && length(linker.members) < MOST_METHODS ? body_of(code, caller.world) : nothing
    if body === nothing || unlinkable(body) !== nothing
        address = address_of(code, parse_symbol(value_name(declared)).prefix == "j", caller.world)
        address === nothing || return bind_address!(linker.context, declared, address)
        body = @something body body_of(code, caller.world) fail("Julia cannot compile ", call_text(instance_of(code).specTypes))
    end
    claim_name!(linker, declared, add_member!(linker, body))
end

wrapper_symbol(member::Member) = replace(member.symbol, r"^julia_" => "jfptr_")

"The module of one member, whose calls are all bound. Only the first member keeps its wrapper for dynamic calls."
function member_module(linker::Linker, member::Member)::Handle
    body, is_entry = member.body, member === linker.members[1]
    ir = emit_rooted(body)
    m, targets = parse_module(linker.context, ir), resolve_callees(body, ir)
    main = named_function(m, main_symbol(ir))
    functions = filter(!=(main), members(m, "Function"))
    claim_name!(linker, main, member)
    for f in functions
        name = value_name(f)
        if is_declaration(f)
            is_callee(parse_symbol(name)) || continue
            haskey(targets, name) || fail("cannot tell which method of `", parse_symbol(name).name, "` is called by ", describe(body))
            bind_callee!(linker, body, f, targets[name], is_entry)
        elseif startswith(name, "jfptr_")
            is_entry ? rename!(f, wrapper_symbol(member)) : @llvm LLVMDeleteFunction(f::Handle)::Cvoid
        else
            make_internal!(f)
        end
    end
    for variable in members(m, "Global")
        name = value_name(variable)
        unresolved = is_declaration(variable) ? match(r"^jlplt_(.*)_\d+_got$", name) : nothing
        unresolved === nothing || fail("cannot find the C function `", unresolved[1], "`, which ", describe(body), " calls")
        # These cache the address of a C function or library, and Julia defines them in a module of their own.
        if is_declaration(variable) && startswith(name, "ccall")
            @llvm LLVMSetInitializer(variable::Handle, @llvm(LLVMConstNull(value_type(variable)::Handle)::Handle)::Handle)::Cvoid
        end
        is_declaration(variable) || startswith(name, "llvm.") || @llvm(LLVMGetLinkage(variable::Handle)::Cint) != 0 || make_internal!(variable)
    end
    m
end

"""
The module of a method and its callees, as text, after Julia's optimiser and before the collector's
intrinsics are lowered. Also the names of the method's function and of its wrapper.
"""
function link(entry::Body)::Tuple{String,Vector{String}}
    linker = Linker(@llvm(LLVMContextCreate()::Handle), [], IdDict(), Dict())
    try
        first = add_member!(linker, entry)
        whole = member_module(linker, first)
        for member in Iterators.drop(linker.members, 1) # which grows
            failed = @llvm LLVMLinkModules2(whole::Handle, member_module(linker, member)::Handle)::Cint
            failed == 0 || fail("LLVM cannot link ", describe(member.body))
        end
        simplify!(whole)
        module_text(whole), [first.symbol, wrapper_symbol(first)]
    finally
        @llvm LLVMContextDispose(linker.context::Handle)::Cvoid
    end
end
