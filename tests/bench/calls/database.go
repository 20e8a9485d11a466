package calls

import "unsafe"

// A database is a connection to SQLite in memory. Every way to call SQLite makes the same calls of its C interface,
// with no mutex for the connection and no statistics of memory, which is how the port is built.
type database interface {
	exec(sql string)
	add(rows int)
	scan() total
}

const (
	openFlags = 0x2 | 0x4 | 0x8000 // read and write, create, no mutex
	createSQL = "create table item(id integer, name text, price real)"
	insertSQL = "insert into item values (?, ?, ?)"
	selectSQL = "select id, name, price from item"

	name, price = "a name of usual size", 1.5
)

// A total shows that the rows were read.
type total struct {
	ids, names int64
	prices     float64
}

func (t *total) add(id int64, text *byte, length int32, price float64) {
	if t.ids, t.prices = t.ids+id, t.prices+price; unsafe.String(text, length) == name {
		t.names++
	}
}
