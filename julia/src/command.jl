"The path of the program `tenon`."
function command()::String
    wanted = get(ENV, "TENON", "")
    path = Sys.which(isempty(wanted) ? "tenon" : wanted)
    path === nothing || return path
    fail(isempty(wanted) ? "the program `tenon` is not on the PATH" : "ENV[\"TENON\"] is $(repr(wanted)), which is not a program",
         ". To install it, run `go install ./cmd/tenon` in a checkout of Tenon. Then put it on the PATH, or set ENV[\"TENON\"] to its path.")
end

"Run `tenon` on a module, and return what it prints."
function run_tenon(arguments::Vector{String}, ir::String)::String
    out, errors = IOBuffer(), IOBuffer()
    process = run(pipeline(ignorestatus(Cmd([command(); arguments])); stdin=IOBuffer(ir), stdout=out, stderr=errors))
    success(process) || fail("`tenon ", join(arguments, ' '), "` failed: ", strip(String(take!(errors))))
    String(take!(out))
end
