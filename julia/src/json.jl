# Reads the JSON that `tenon` prints, as the standard library has no reader. Its numbers are all integers.

mutable struct JSONReader
    const text::String
    at::Int
end

parse_json(text::String) = read_value(JSONReader(text, 1))

function next_byte(r::JSONReader)
    while true
        r.at <= ncodeunits(r.text) || fail("the output of `tenon` is cut short")
        byte = Char(codeunit(r.text, r.at))
        byte in (' ', '\n', '\r', '\t', ',', ':') || return byte
        r.at += 1
    end
end

function read_value(r::JSONReader)
    first = next_byte(r)
    first == '"' && return read_string(r)
    if first == '{' || first == '['
        r.at += 1
        items = Any[]
        while !(next_byte(r) in ('}', ']'))
            push!(items, read_value(r))
        end
        r.at += 1
        return first == '[' ? items : Dict{String,Any}(items[i] => items[i+1] for i in 1:2:length(items))
    end
    word = match(r"\G(?:true|false|null|-?\d+)", r.text, r.at)
    word === nothing && fail("the output of `tenon` is not JSON")
    r.at += ncodeunits(word.match)
    first == 't' ? true : first == 'f' ? false : first == 'n' ? nothing : parse(Int, word.match)
end

function read_string(r::JSONReader)
    start = r.at += 1
    while (byte = codeunit(r.text, r.at)) != UInt8('"')
        r.at += byte == UInt8('\\') ? 2 : 1
    end
    r.at += 1
    # The escapes that `tenon` writes are all Julia's too.
    unescape_string(SubString(r.text, start, prevind(r.text, r.at - 1)))
end
