# Ordinary programs, written with mutable structs as they often are. speed.jl times each with and without Tenon.

using Random

## A simulation step: particles that bounce in a box, under a drag that depends on their speed.

mutable struct Vec
    x::Float64
    y::Float64
    z::Float64
end

Base.:+(a::Vec, b::Vec) = Vec(a.x + b.x, a.y + b.y, a.z + b.z)
Base.:*(k::Float64, a::Vec) = Vec(k * a.x, k * a.y, k * a.z)
norm2(a::Vec) = a.x^2 + a.y^2 + a.z^2

struct Particle
    position::Vec
    velocity::Vec
end

assign!(a::Vec, b::Vec) = (a.x = b.x; a.y = b.y; a.z = b.z; a)

function step!(particles::Vector{Particle}, dt::Float64)
    momentum = Vec(0, 0, 0)
    for p in particles
        drag = norm2(p.velocity) > 1 ? -0.5 * p.velocity : -0.1 * p.velocity
        velocity = p.velocity + dt * (drag + Vec(0, 0, -9.8))
        if p.position.z < 0
            velocity = Vec(velocity.x, velocity.y, abs(velocity.z))
        end
        assign!(p.velocity, velocity)
        assign!(p.position, p.position + dt * velocity)
        momentum += velocity
    end
    norm2(momentum)
end

function simulate(count::Int)
    particles = [Particle(Vec(i, 0, i % 7), Vec(sin(i), cos(i), 0)) for i in 1:1000]
    sum(_ -> step!(particles, 0.01), 1:count)
end

## Another step of a simulation: it finds the pairs of particles that touch.

mutable struct Contact
    first::Int
    second::Int
    offset::Vec
end

function contacts(positions::Vector{Vec}, diameter::Float64)
    touching = Contact[]
    for i in eachindex(positions), j in 1:i-1
        contact = Contact(i, j, positions[i] + -1.0 * positions[j])
        norm2(contact.offset) < diameter^2 && push!(touching, contact)
    end
    sum(contact -> norm2(contact.offset), touching)
end

## A parser: it evaluates sums of products, and keeps the tokens that it does not understand.

mutable struct Token
    kind::Symbol
    value::Int
    stop::Int
end

@inline function next_token(text::Vector{UInt8}, at::Int)
    byte = text[at]
    byte == UInt8('+') && return Token(:plus, 0, at)
    byte == UInt8('*') && return Token(:times, 0, at)
    UInt8('0') <= byte <= UInt8('9') || return Token(:unknown, byte, at)
    value = 0
    while at <= length(text) && UInt8('0') <= text[at] <= UInt8('9')
        value = 10value + (text[at] - UInt8('0'))
        at += 1
    end
    Token(:number, value, at - 1)
end

function evaluate(text::Vector{UInt8})
    errors, total, product, at = Token[], 0, 1, 1
    while at <= length(text)
        token = next_token(text, at)
        if token.kind === :number
            product *= token.value
        elseif token.kind === :plus
            total, product = total + product, 1
        elseif token.kind === :unknown
            push!(errors, token)
        end
        at = token.stop + 1
    end
    total + product, length(errors)
end

## A tree search: branch and bound for a knapsack, which goes down one branch and queues the other if it is promising.

mutable struct Choice
    depth::Int
    weight::Int
    value::Int
end

bound(c::Choice, densities, capacity) = c.value + (capacity - c.weight) * densities[c.depth+1]

function knapsack(weights::Vector{Int}, values::Vector{Int}, capacity::Int)
    densities = [values ./ weights; 0.0] # the items come densest first
    best, open = 0, [Choice(0, 0, 0)]
    while !isempty(open)
        current = pop!(open)
        while current.depth < length(weights) && bound(current, densities, capacity) > best
            item = current.depth + 1
            without = Choice(item, current.weight, current.value)
            with = Choice(item, current.weight + weights[item], current.value + values[item])
            if with.weight <= capacity
                bound(without, densities, capacity) > best && push!(open, without)
                best, current = max(best, with.value), with
            else
                current = without
            end
        end
    end
    best
end

## A ray caster: each sphere gives a hit or nothing, and the nearest hit is shaded.

mutable struct Hit
    distance::Float64
    normal::Vec
end

@inline function intersection(centre::Vec, direction::Vec)
    along = centre.x * direction.x + centre.y * direction.y + centre.z * direction.z
    gap = 4.0 - (norm2(centre) - along^2)
    gap < 0 && return nothing
    distance = along - sqrt(gap)
    Hit(distance, distance * direction + -1.0 * centre)
end

function render(size::Int)
    spheres, light = [Vec(i % 3 - 1, i % 2, 12 - i) for i in 1:6], 0.0
    for y in 1:size, x in 1:size
        direction = Vec(x / size - 0.5, y / size - 0.5, 1)
        direction, nearest = 1 / sqrt(norm2(direction)) * direction, nothing
        for centre in spheres
            hit = intersection(centre, direction)
            hit !== nothing && (nearest === nothing || hit.distance < nearest.distance) && (nearest = hit)
        end
        nearest === nothing || (light += max(0.0, -nearest.normal.z))
    end
    light
end

## A Metropolis sampler: it proposes a move, accepts or rejects it, and records every hundredth state.

mutable struct State
    x::Float64
    y::Float64
    energy::Float64
end

State(x, y) = State(x, y, (1 - x)^2 + 5 * (y - x^2)^2)

function sample(steps::Int)
    random, current, trace = Xoshiro(1), State(0.0, 0.0), State[]
    for step in 1:steps
        proposal = State(current.x + rand(random) - 0.5, current.y + rand(random) - 0.5)
        if proposal.energy - current.energy < randexp(random)
            current = proposal
        end
        step % 100 == 0 && push!(trace, current)
    end
    sum(state -> state.x, trace) / length(trace)
end

## A search of a binary tree for the nearest key, which keeps the best candidate so far.

struct Branch
    key::Float64
    left::Int
    right::Int
end

mutable struct Candidate
    branch::Int
    distance::Float64
end

function balanced!(tree::Vector{Branch}, keys)
    isempty(keys) && return 0
    middle = (length(keys) + 1) ÷ 2
    left, right = balanced!(tree, keys[1:middle-1]), balanced!(tree, keys[middle+1:end])
    length(push!(tree, Branch(keys[middle], left, right)))
end

function nearest_keys(tree::Vector{Branch}, queries::Vector{Float64})
    matches = Candidate[]
    for query in queries
        best, at = Candidate(0, Inf), length(tree)
        while at != 0
            here = Candidate(at, abs(tree[at].key - query))
            best = here.distance < best.distance ? here : best
            at = query < tree[at].key ? tree[at].left : tree[at].right
        end
        best.distance < 0.01 && push!(matches, best)
    end
    sum(match -> match.branch, matches)
end

## Two whose objects all escape, so that nothing can be gained.

mutable struct Tree
    left::Union{Tree,Nothing}
    right::Union{Tree,Nothing}
end

grow(depth::Int) = depth == 0 ? Tree(nothing, nothing) : Tree(grow(depth - 1), grow(depth - 1))
nodes(tree::Tree) = tree.left === nothing ? 1 : 1 + nodes(tree.left) + nodes(tree.right)
binary_trees(count::Int) = sum(_ -> nodes(grow(10)), 1:count)

function count_words(text::String)
    counts = Dict{SubString{String},Int}()
    for word in split(text)
        counts[word] = get(counts, word, 0) + 1
    end
    length(counts)
end

const WEIGHTS = sort!([200 + 37i^2 % 601 for i in 1:54])
const TREE = Branch[]
balanced!(TREE, 1.0:4000.0)
const PROGRAMS = [
    simulate => (500,),
    contacts => ([Vec(10sin(i), 10cos(3i), i / 100) for i in 1:800], 1.0),
    evaluate => (Vector{UInt8}("12*3+4*56*7+8+9*10+"^100_000 * "?1"),),
    knapsack => (WEIGHTS, WEIGHTS .+ 100, 12000),
    nearest_keys => (TREE, collect(0.0:0.137:4000.0)),
    sample => (300_000,),
    render => (400,),
    binary_trees => (300,),
    count_words => (join(("w$(i * i % 1009)" for i in 1:100_000), ' '),),
]
