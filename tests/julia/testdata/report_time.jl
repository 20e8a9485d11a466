# Times the first report on a function, a repeat, and one after the function is edited.
using Tenon

function index(words)
    places = Dict{String,Vector{Int}}()
    for word in words
        push!(get!(places, lowercase(strip(word)), Int[]), parse(Int, word))
    end
    join(sort!(collect(keys(places))), ", ") * string(rand()) * repr(places)
end

function measure(what)
    start = ccall(:clock, Clong, ())
    seconds = @elapsed report = Tenon.allocations(Main.summarize, (Vector{String},))
    println("$what: $(report.methods) methods, $(round(1000seconds)) ms, of which Julia's CPU time is $((ccall(:clock, Clong, ()) - start) ÷ 1000) ms")
end

Tenon.allocations(n -> Ref(n), (Int,)) # compiles the package's own code
summarize(words) = index(words)
measure("first")
measure("repeat")
summarize(words) = index(words) * "."
measure("after an edit")
