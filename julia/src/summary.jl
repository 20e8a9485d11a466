# What one method allocates and calls, from Tenon's report on its optimised IR.

"A call of a known method, with the frames from the caller's own line to the call."
struct Call
    target::Target
    path::Vector{Frame}
end

struct Summary
    code::CodeInstance
    "Allocations and calls, in the order of the code. Their paths start in this method."
    entries::Vector{Union{Allocation,Call}}
    throwing::Vector{Allocation}
end

"The names of the C functions that a method calls, by their addresses."
function foreign_functions(body::Body)::Dict{UInt,String}
    names = Dict{UInt,String}()
    for statement in body.source.code
        Meta.isexpr(statement, :foreigncall) || continue
        name = statement.args[1] isa QuoteNode ? statement.args[1].value : statement.args[1]
        name isa Tuple && (name = name[1])
        name isa Union{Symbol,String} || continue
        # The runtime's own functions are called by their internal names.
        for symbol in ("i$name", "$name")
            address = ccall(:dlsym, UInt, (Ptr{Cvoid}, Cstring), Sys.isapple() ? Ptr{Cvoid}(-2) : C_NULL, symbol)
            address == 0 || (names[address] = symbol)
        end
    end
    names
end

"The name of the exported function at an address, or `nothing`."
function symbol_at(address::UInt)::Union{String,Nothing}
    info = Ref{NTuple{4,Ptr{UInt8}}}()
    ccall(:dladdr, Cint, (UInt, Ref{NTuple{4,Ptr{UInt8}}}), address, info) == 0 && return nothing
    _, _, name, start = info[]
    name != C_NULL && UInt(start) == address ? unsafe_string(name) : nothing
end

"Julia 1.10 calls its runtime and C by address. Give those functions their names back."
function name_addresses(body::Body, ir::String)::String
    VERSION < v"1.11-" && Sys.isunix() || return ir
    names, added = foreign_functions(body), Set{String}()
    named = replace(ir, r"inttoptr \(i64 \d+ to " => function (cast)
        address = parse(UInt, match(r" (\d+) ", cast)[1])
        name = @something get(names, address, nothing) symbol_at(address) return cast
        occursin(r"^\w+$", name) || return cast
        push!(added, name)
        "bitcast (i8* @jlplt_$(name)_0_got to "
    end)
    string(named, ("\n@jlplt_$(name)_0_got = external global i8" for name in added)...)
end

"The statements that a call in the optimised IR may have come from: those that agree best with its source lines."
function statements_at(wanted, body::Body, path::Vector{Frame})::Vector{Int}
    lines = Int[frame.line for frame in path]
    candidates = Int[pc for pc in eachindex(body.source.code) if wanted(body.source.code[pc])]
    function agreement(pc)
        own = lines_of(body, pc)
        own == lines ? typemax(Int) : something(findfirst(i -> i > length(own) || own[i] != lines[i], eachindex(lines)), length(lines) + 1)
    end
    scores = map(agreement, candidates)
    candidates[scores .== maximum(scores; init=0)]
end

"The targets that a callee symbol of a method's optimised IR may stand for. There is one unless that is in doubt."
function targets_of(body::Body, symbol::MethodSymbol, main::MethodSymbol, by_offset::Dict{Int,Target})::Vector{Target}
    targets = unique(objectid, direct_targets(body, symbol.name))
    length(targets) > 1 || return targets
    # Optimisation renames the blocks, so ask the unoptimised IR. Its serial numbers differ by a constant.
    if isempty(by_offset)
        ir = emit(body; optimize=false)
        base = parse_symbol(main_symbol(ir)).serial
        for (other, target) in resolve_callees(body, ir)
            by_offset[parse_symbol(other).serial - base] = target
        end
    end
    target = get(by_offset, symbol.serial - main.serial, nothing)
    target !== nothing && name_of(target) == symbol.name ? Target[target] : targets
end

function path_of(body::Body, entry::Dict{String,Any})::Vector{Frame}
    method = body.instance.def::Method
    path = Frame[Frame(source_name(frame["function"]), frame["file"], frame["line"]) for frame in entry["inlining"]]
    isempty(path) && push!(path, Frame("", "", 0))
    # LLVM drops the line of an instruction that it merges with another.
    path[1].line == 0 && (path[1] = Frame(source_name(string(method.name)), string(method.file), method.line))
    path
end

"A function's name without what Julia adds for the body of a method with keywords."
source_name(name::String) = (parts = match(r"^#([^#\d][^#]*)#\d+$", name); parts === nothing ? name : String(parts[1]))

function object_of(entry::Dict{String,Any}, path::Vector{Frame})::Allocation
    # The lowest addresses are tags that stand for the runtime's own types.
    address = get(entry, "typeAddress", 0)::Int
    type = address >= 4096 ? string(unsafe_pointer_to_objref(Ptr{Cvoid}(address))) : entry["type"]
    isempty(type) && occursin(r"alloc_string|_to_string", entry["callee"]) && (type = "String")
    Allocation(:object, type, entry["bytes"] < 0 ? nothing : entry["bytes"], entry["reason"], path)
end

function summarize(body::Body)::Summary
    ir = name_addresses(body, emit(body; optimize=true))
    main = main_symbol(ir)
    found = parse_json(run_tenon(["explain", "allocs", "--json", "-j", "1", "--function", main], ir))
    haskey(found, "julia") || fail(command(), " is older than this package; install both from the same version")
    summary, by_offset = Summary(body.code, [], []), Dict{Int,Target}()
    for entry in sort!(Dict{String,Any}[found["allocs"]; found["calls"]]; by=entry -> entry["line"]::Int)
        path, callee = path_of(body, entry), entry["callee"]::String
        if entry["kind"] != "unknown call"
            push!(entry["throwing"] ? summary.throwing : summary.entries, object_of(entry, path))
            continue
        end
        entry["throwing"] && continue
        symbol, targets = parse_symbol(callee), Target[]
        if is_callee(symbol)
            targets = targets_of(body, symbol, parse_symbol(main), by_offset)
        elseif callee == "ijl_invoke"
            targets = Target[target_of(body.source.code[pc]) for pc in statements_at(s -> target_of(s) !== nothing, body, path)]
        end
        if !isempty(targets)
            append!(summary.entries, Call(target, path) for target in targets)
        elseif startswith(entry["reason"], "a dynamic call")
            reasons = unique(dynamic_reason(body, pc) for pc in statements_at(s -> is_dynamic_call(body, s), body, path))
            isempty(reasons) && push!(reasons, "its method is chosen at run time")
            append!(summary.entries, Allocation(:dynamic, "", nothing, reason, path) for reason in reasons)
        else
            reason = isempty(callee) ? "calls a function through a pointer" : replace(entry["reason"], "is not in this module" => "cannot be read")
            push!(summary.entries, Allocation(:unknown, "", nothing, reason, path))
        end
    end
    summary
end

const SUMMARIES = IdDict{MethodInstance,Summary}()
const SUMMARIES_LOCK = ReentrantLock()

"The summary of a method, which is kept until something that it depends on is redefined."
function summary_of(target::Target, world::UInt)::Union{Summary,Nothing}
    @lock SUMMARIES_LOCK begin
        kept = get(SUMMARIES, instance_of(target), nothing)
        kept !== nothing && is_valid(kept.code, world) && return kept
        body = body_of(target, world)
        body === nothing ? nothing : (SUMMARIES[body.instance] = summarize(body))
    end
end
