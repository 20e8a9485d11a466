"""
    Frame

A line in a function, on the way to an allocation. It has the fields `name`, `file` and `line`.
"""
struct Frame
    name::String
    file::String
    line::Int
end

"""
    Allocation

A place where Julia allocates, or may.

- `kind`: `:object` for an allocation, `:dynamic` for a call whose method is chosen at run time, and
  `:unknown` for a call of code that cannot be read, such as C's.
- `type`: the type of the object as text, or `""`.
- `bytes`: what `@allocated` counts for it, or `nothing` if the runtime decides that.
- `reason`: why it is on the heap, or why the call cannot be followed.
- `path`: the [`Frame`](@ref)s that lead to it, from the function that was asked about.
"""
struct Allocation
    kind::Symbol
    type::String
    bytes::Union{Int,Nothing}
    reason::String
    path::Vector{Frame}
end

"""
    Report <: AbstractVector{Allocation}

What a call allocates on the paths that do not throw. The field `throwing` has the allocations that
only an exception causes, in the methods on those paths, and `methods` is how many methods were read.
"""
struct Report <: AbstractVector{Allocation}
    call::String
    allocations::Vector{Allocation}
    throwing::Vector{Allocation}
    methods::Int
end

Base.size(report::Report) = size(report.allocations)
Base.getindex(report::Report, index::Int) = report.allocations[index]

# The REPL shows the report that `@explain_allocs` has just printed, so this is short.
Base.show(io::IO, ::MIME"text/plain", report::Report) = print(io, "Tenon.Report of ", report.call, " with ", counted(length(report), "place"))

Base.show(io::IO, frame::Frame) = print(io, frame.name, " at ", frame.file, ':', frame.line)

function Base.show(io::IO, allocation::Allocation)
    print(io, headline(allocation))
    isempty(allocation.path) || print(io, " from ", allocation.path[last_own(allocation.path)])
    print(io, ": ", allocation.reason)
end

counted(count::Int, noun::String) = string(count, ' ', noun, count == 1 ? "" : "s")

"""
Whether a frame of a path is in Julia itself, whose files have relative paths, or in an installed
package other than that of the function which was asked about.
"""
function is_library(path::Vector{Frame}, index::Int)::Bool
    file = path[index].file
    isabspath(file) || return endswith(file, ".jl") || isempty(file)
    occursin(r"[/\\]stdlib[/\\]v1\.", file) && return true
    any(depot -> startswith(file, joinpath(depot, "packages")), DEPOT_PATH) || return false
    !startswith(path[1].file, match(r"^.*[/\\]packages[/\\]([^/\\]+[/\\])?|"s, file).match)
end

"The positions in a path of the user's own frames. The first frame always counts, and a line counts once in a row."
function own_frames(path::Vector{Frame})::Vector{Int}
    repeats(index) = path[index].line == path[index-1].line && path[index].file == path[index-1].file && path[index].name == path[index-1].name
    Int[index for index in eachindex(path) if index == 1 || !is_library(path, index) && !repeats(index)]
end

last_own(path::Vector{Frame}) = something(findlast(index -> !is_library(path, index), eachindex(path)), 1)

function headline(allocation::Allocation)::String
    allocation.kind === :dynamic && return "a dynamic call, which may allocate"
    allocation.kind === :unknown && return "a call that may allocate"
    what = isempty(allocation.type) ? "an object" : allocation.type
    allocation.bytes === nothing ? "allocates $what" : "allocates $what ($(counted(allocation.bytes, "byte")))"
end

"Library frames as the first and the last of them."
function folded(frames::Vector{Frame})::String
    names = unique(frame.name for frame in frames if frame.name != "macro expansion")
    join(length(names) > 2 ? [names[1], "…", names[end]] : names, " > ")
end

"How many allocations inside library code are printed for one line of the user's."
const MOST_PER_LINE = 4

function print_tree(io::IO, allocations::Vector{Allocation}, indent::Int)
    shown, printed, hidden = Frame[], Set{NTuple{3,String}}(), 0
    function finish_line()
        hidden == 0 || println(io, "  "^(indent + length(shown)), "and ", hidden, " more in library code")
        empty!(printed)
        hidden = 0
    end
    for allocation in allocations
        path = allocation.path
        own = own_frames(path)
        if path[own] != shown
            finish_line()
            common = something(findfirst(depth -> depth > length(shown) || path[own[depth]] != shown[depth], eachindex(own)), length(own))
            for depth in common:length(own)
                frame, between = path[own[depth]], depth == 1 ? "" : folded(path[own[depth-1]+1:own[depth]-1])
                println(io, "  "^(indent + depth - 1), frame.file, ':', frame.line, ", in ", frame.name, isempty(between) ? "" : ", called by $between")
            end
            shown = path[own]
        end
        inside = folded(path[last_own(path)+1:end])
        if !isempty(inside)
            # Folding can make entries look alike, and one of those is enough.
            looks = (headline(allocation), inside, allocation.reason)
            if looks in printed || length(printed) == MOST_PER_LINE
                hidden += 1
                continue
            end
            push!(printed, looks)
        end
        margin = "  "^(indent + length(own))
        println(io, margin, headline(allocation), isempty(inside) ? "" : " in $inside")
        println(io, margin, "  ", allocation.reason)
    end
    finish_line()
end

function print_report(io::IO, report::Report)
    println(io, report.call)
    print_tree(io, report.allocations, 1)
    own = filter(allocation -> last_own(allocation.path) == length(allocation.path), report.throwing)
    if !isempty(own)
        println(io, "  only on throwing paths:")
        print_tree(io, own, 2)
    end
    totals = String[]
    for (kind, noun) in (:object => "allocation", :dynamic => "dynamic call", :unknown => "unknown call")
        number = count(allocation -> allocation.kind === kind, report.allocations)
        number == 0 || push!(totals, counted(number, noun))
    end
    isempty(totals) && push!(totals, "no allocations")
    println(io, join(totals, ", "), isempty(report.throwing) ? "" : ", not counting throwing paths")
end
