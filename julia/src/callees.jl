# Julia names the callee of an `invoke` by its function and a serial number, as in `@j_push!_212`.
# That does not say which method it is, nor for which types. This file finds out.

const Target = Union{MethodInstance,CodeInstance}

"A symbol that Julia made for a method, such as `j_push!_212` or `julia_f_210`."
struct MethodSymbol
    prefix::String
    name::String
    serial::Int
end

function parse_symbol(symbol::AbstractString)::Union{MethodSymbol,Nothing}
    parts = match(r"^(j[13]?|julia|japi[13]|jfptr)_(.*)_(\d+)$"s, symbol)
    parts === nothing ? nothing : MethodSymbol(parts[1], parts[2], parse(Int, parts[3]))
end

is_callee(symbol::Union{MethodSymbol,Nothing}) = symbol !== nothing && symbol.prefix in ("j", "j1", "j3")

"A global's name from its spelling in LLVM's text."
function unquote(spelled::AbstractString)::String
    startswith(spelled, '"') || return spelled
    unescape_string(replace(chop(spelled; head=1), r"\\([0-9A-F]{2})" => s"\\x\1"))
end

"The name of the function that holds a module's method."
function main_symbol(ir::String)::String
    found = match(r"^define [^@\n]*@(\"(?:julia|japi[13])_[^\"]*_\d+\"|(?:julia|japi[13])_[^(]*_\d+)\("m, ir)
    found === nothing && fail("Julia generated no code for a method")
    unquote(found[1])
end

"The target of a statement that is an `invoke`, or `nothing`."
function target_of(@nospecialize(statement))::Union{Target,Nothing}
    Meta.isexpr(statement, (:invoke, :invoke_modify)) && statement.args[1] isa Target ? statement.args[1] : nothing
end

name_of(target::Target) = string(instance_of(target).def.name)

"The distinct targets with a name that some statements call through a symbol, in order and with repeats."
function direct_targets(body::Body, name::String, statements=eachindex(body.source.code))::Vector{Target}
    found = Target[]
    for pc in statements
        target = target_of(body.source.code[pc])
        (target === nothing || name_of(target) != name || instance_of(target) === body.instance) && continue
        VERSION >= v"1.12-" && target isa MethodInstance && continue # it is called through the runtime
        code = called_code(target, body.world)
        code === nothing || is_constant(code) || push!(found, target)
    end
    found
end

"""
The callee symbols in each basic block of the typed IR, in order, by the block's first statement.
In unoptimised IR the block that starts at statement 12 is `L12`, and any other belongs to its predecessor.
"""
function calls_by_block(ir::String)::Dict{Int,Vector{String}}
    predecessor, calls = Dict{String,String}(), Pair{String,String}[]
    starts = Dict{Int,Vector{String}}(1 => String[])
    block, inside = "top", false
    for line in eachline(IOBuffer(ir))
        if startswith(line, "define ")
            inside && break
            inside = occursin(r"^[^@]*@\"?(julia|japi[13])_", line)
        elseif inside && (label = match(r"^(\"[^\"]*\"|[^\s:]+):(?: +; preds = %(\"[^\"]*\"|[^,]+))?", line)) !== nothing
            block = String(label[1])
            label[2] === nothing || (predecessor[block] = label[2])
            occursin(r"^L\d+$", block) && (starts[parse(Int, block[2:end])] = String[])
        elseif inside && (call = match(r"^ .*\bcall .*?@(\"j[13]?_[^\"]*\"|j[13]?_[\w.$-]+)", line)) !== nothing
            push!(calls, block => unquote(call[1]))
        end
    end
    for (block, symbol) in calls
        # The last predecessor that LLVM lists may close a loop, so the number of steps has a limit.
        for _ in 0:length(predecessor)
            (block == "top" || occursin(r"^L\d+$", block) || !haskey(predecessor, block)) && break
            block = predecessor[block]
        end
        start = block == "top" ? 1 : occursin(r"^L\d+$", block) ? parse(Int, block[2:end]) : 0
        start == 0 || push!(starts[start], symbol)
    end
    starts
end

"""
The target of each callee symbol in a method's unoptimised IR. Where several targets have one name,
it pairs the calls of each basic block with its statements. A symbol that is still in doubt is left out.
"""
function resolve_callees(body::Body, ir::String)::Dict{String,Target}
    statements = body.source.code
    resolved, doubtful = Dict{String,Target}(), Set{String}()
    for declared in eachmatch(r"^declare [^@\n]*@(\"j[13]?_[^\"]*\"|j[13]?_[^(]*)\("m, ir)
        symbol = unquote(declared[1])
        is_callee(parse_symbol(symbol)) || continue
        targets = unique(objectid, direct_targets(body, parse_symbol(symbol).name))
        length(targets) == 1 ? (resolved[symbol] = targets[1]) : push!(doubtful, symbol)
    end
    isempty(doubtful) && return resolved
    blocks, conflicts = calls_by_block(ir), String[]
    for (start, symbols) in blocks
        stop = start
        while stop < length(statements) && !haskey(blocks, stop + 1) && !(statements[stop] isa Union{Core.GotoNode,Core.GotoIfNot,Core.ReturnNode})
            stop += 1
        end
        filter!(in(doubtful), symbols)
        for name in unique(parse_symbol(symbol).name for symbol in symbols)
            called, targets = filter(symbol -> parse_symbol(symbol).name == name, symbols), direct_targets(body, name, start:stop)
            length(called) == length(targets) || continue
            for (symbol, target) in zip(called, targets)
                get!(resolved, symbol, target) === target || push!(conflicts, symbol)
            end
        end
    end
    foreach(symbol -> delete!(resolved, symbol), conflicts)
    resolved
end
