const std = @import("std");

const Token = union(enum) { number: i64, word: []const u8, end };

const Lexer = struct {
    rest: []const u8,

    fn next(self: *Lexer) error{Overflow}!Token {
        self.rest = std.mem.trimLeft(u8, self.rest, " ");
        if (self.rest.len == 0) return .end;
        const end = std.mem.indexOfScalar(u8, self.rest, ' ') orelse self.rest.len;
        defer self.rest = self.rest[end..];
        const number = std.fmt.parseInt(i64, self.rest[0..end], 10) catch |err| switch (err) {
            error.InvalidCharacter => return .{ .word = self.rest[0..end] },
            error.Overflow => return error.Overflow,
        };
        return .{ .number = number };
    }
};

const Header = packed struct { kind: u3, length: u13, wide: u80 };

threadlocal var calls: u32 = 0;

pub fn main() !void {
    var arena = std.heap.ArenaAllocator.init(std.heap.page_allocator);
    defer arena.deinit();
    var buffer: [256]u8 = undefined;
    var writer = std.fs.File.stdout().writerStreaming(&buffer);
    const out = &writer.interface;

    var counts = std.StringArrayHashMap(u32).init(arena.allocator());
    var numbers: std.ArrayList(i64) = .empty;
    var lexer = Lexer{ .rest = "to be 7 or not -3 to be 99999999999999999999 12" };
    while (true) : (calls += 1) {
        switch (lexer.next() catch |err| {
            try out.print("{s}\n", .{@errorName(err)});
            continue;
        }) {
            .number => |n| try numbers.append(arena.allocator(), n),
            .word => |w| (try counts.getOrPutValue(w, 0)).value_ptr.* += 1,
            .end => break,
        }
    }
    std.mem.sort(i64, numbers.items, {}, std.sort.asc(i64));
    for (counts.keys(), counts.values()) |word, count| try out.print("{s}={d} ", .{ word, count });

    const lanes: @Vector(4, f32) = @splat(@floatFromInt(calls));
    const header = Header{ .kind = 5, .length = @intCast(calls), .wide = @as(u80, calls) << 70 };
    var total = std.atomic.Value(u64).init(1);
    _ = total.fetchAdd(calls, .seq_cst);
    try out.print("{any} {d} {x} {d}\n", .{
        numbers.items, @reduce(.Add, lanes * @Vector(4, f32){ 0.5, 1, 2, 4 }), @as(u96, @bitCast(header)), total.load(.acquire),
    });
    try out.flush();
}
