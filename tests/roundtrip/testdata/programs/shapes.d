import std.algorithm, std.array, std.conv, std.range, std.stdio;

interface Shape { real area() const; }

class Square : Shape {
    int side;
    this(int side) { this.side = side; }
    real area() const { return side * side; }
}

class Circle : Shape {
    double radius;
    this(double radius) { this.radius = radius; }
    real area() const { return 3.25L * radius * radius; }
}

int made; // one for each thread

static this() { made = 100; }

Shape parse(string text) {
    scope (success) made++;
    switch (text[0 .. 2]) {
    case "sq": return new Square(text[2 .. $].to!int);
    case "ci": return new Circle(text[2 .. $].to!double);
    default: throw new Exception("no shape " ~ text);
    }
}

int delegate() counter(int from) { return () => from++; }

void main() {
    Shape[string] shapes;
    foreach (text; "sq3 ci2.5 tr1 sqx sq12".split) {
        try shapes[text] = parse(text);
        catch (ConvException) writeln("bad number in ", text);
        catch (Exception e) writeln(e.msg);
    }
    foreach (name; shapes.keys.sort) writefln("%s %.3f", name, shapes[name].area);
    auto next = counter(made);
    writeln(iota(10).map!(n => n * next()).array.filter!(n => n % 3 == 0));
}
