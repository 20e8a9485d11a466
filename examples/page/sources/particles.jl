mutable struct Particle
    x::Float64
    v::Float64
end

struct Escaped <: Exception
    particle::Particle
end

@noinline record(p) = (global latest = p; nothing)

function simulate(x, v, steps)
    left = Particle(x, -v)
    right = Particle(x, v)
    for i in 1:steps
        p = isodd(i) ? left : right
        p.x += p.v
    end
    probe = Particle(left.x + right.x, v)
    probe.x > 1e9 && throw(Escaped(probe))
    record(Particle(probe.x, 0.0))
    probe.x
end
