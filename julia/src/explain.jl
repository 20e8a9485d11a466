under(path::Vector{Frame}, a::Allocation) = Allocation(a.kind, a.type, a.bytes, a.reason, [path; a.path])

"Follow the calls from a method, breadth first, so that each allocation is listed under a shortest path."
function report(@nospecialize(f), @nospecialize(types))::Report
    check_version()
    signature, world = Base.signature_type(f, types), current_world()
    allocations, throwing = Allocation[], Allocation[]
    calls = Call[Call(as_compiled(instance_of(signature, world)), Frame[])]
    # A method is listed once for each of the user's lines that calls it, not once for each path.
    seen, methods = Set{Tuple{MethodInstance,Frame}}(), Set{MethodInstance}()
    for call in calls # which grows
        summary = summary_of(call.target, world)
        if summary === nothing
            isempty(call.path) && fail("Julia cannot infer ", call_text(signature))
            push!(allocations, Allocation(:unknown, "", nothing, "calls `$(name_of(call.target))`, which Julia cannot infer", call.path))
            continue
        end
        push!(methods, instance_of(call.target))
        append!(throwing, under(call.path, allocation) for allocation in summary.throwing)
        for entry in summary.entries
            if entry isa Allocation
                push!(allocations, under(call.path, entry))
                continue
            end
            path = [call.path; entry.path]
            key = (instance_of(entry.target), path[last_own(path)])
            key in seen || (push!(seen, key); push!(calls, Call(entry.target, path)))
        end
    end
    Report(call_text(signature), in_source_order(allocations), in_source_order(throwing), length(methods))
end

"Sorted by the user's lines, and without the copies that LLVM makes when it unrolls a loop."
function in_source_order(allocations::Vector{Allocation})::Vector{Allocation}
    distinct = unique(a -> (a.kind, a.type, a.bytes, a.reason, a.path), allocations)
    place(a) = [(a.path[i].line, a.path[i].file, a.path[i].name) for i in own_frames(a.path)]
    distinct[sortperm([(place(a), a.kind !== :object) for a in distinct])]
end

"""
    Tenon.allocations(f, types) -> Report

Where Julia allocates in a call of `f` with arguments of the `types`, and in all that it calls, on the
paths that do not throw. Calls that cannot be followed are listed too, so an empty report means that
the call cannot allocate unless it throws. Nothing is run.

    @test isempty(Tenon.allocations(sum, (Vector{Float64},)))
"""
allocations(@nospecialize(f), @nospecialize(types::Union{Tuple,Type{<:Tuple}}))::Report = report(f, types)

"""
    explain_allocs([io], f, types) -> Report

Print [`Tenon.allocations`](@ref) as a tree of your own lines, with library frames folded, and return it.
"""
function explain_allocs(io::IO, @nospecialize(f), @nospecialize(types::Union{Tuple,Type{<:Tuple}}))::Report
    found = report(f, types)
    print_report(io, found)
    found
end

explain_allocs(@nospecialize(f), @nospecialize(types::Union{Tuple,Type{<:Tuple}}))::Report = explain_allocs(stdout, f, types)

"""
    @explain_allocs f(x) -> Report

[`explain_allocs`](@ref) with the types of the arguments. It evaluates those, but does not call `f`.
"""
macro explain_allocs(call)
    InteractiveUtils.gen_call_with_extracted_types(__module__, explain_allocs, call)
end
