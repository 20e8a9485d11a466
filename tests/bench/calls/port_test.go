package calls

import (
	"modernc.org/libc"
	port "modernc.org/sqlite/lib"

	"github.com/tenon/tenon/native"
)

// A portDatabase uses the translated C interface of modernc.org/sqlite, which is faster than its database/sql driver.
type portDatabase struct {
	thread             *libc.TLS
	db, insert, values uintptr
}

func openPort() database {
	d := &portDatabase{thread: libc.NewTLS()}
	out := libc.Xcalloc(d.thread, 1, 8)
	port.Xsqlite3_open_v2(d.thread, must(libc.CString(":memory:")), out, openFlags, 0)
	d.db = *native.Pointer[uintptr](out)
	d.exec(createSQL)
	prepare := func(sql string) uintptr {
		port.Xsqlite3_prepare_v2(d.thread, d.db, must(libc.CString(sql)), -1, out, 0)
		return *native.Pointer[uintptr](out)
	}
	d.insert, d.values = prepare(insertSQL), prepare(selectSQL)
	return d
}

func (d *portDatabase) exec(sql string) {
	text := must(libc.CString(sql))
	port.Xsqlite3_exec(d.thread, d.db, text, 0, 0, 0)
	libc.Xfree(d.thread, text)
}

var portName = must(libc.CString(name))

func (d *portDatabase) add(rows int) {
	for i := range rows {
		port.Xsqlite3_bind_int64(d.thread, d.insert, 1, int64(i))
		port.Xsqlite3_bind_text(d.thread, d.insert, 2, portName, int32(len(name)), 0)
		port.Xsqlite3_bind_double(d.thread, d.insert, 3, price)
		port.Xsqlite3_step(d.thread, d.insert)
		port.Xsqlite3_reset(d.thread, d.insert)
	}
}

func (d *portDatabase) scan() (t total) {
	for port.Xsqlite3_step(d.thread, d.values) == port.SQLITE_ROW {
		text := native.Pointer[byte](port.Xsqlite3_column_text(d.thread, d.values, 1))
		t.add(port.Xsqlite3_column_int64(d.thread, d.values, 0), text, port.Xsqlite3_column_bytes(d.thread, d.values, 1), port.Xsqlite3_column_double(d.thread, d.values, 2))
	}
	port.Xsqlite3_reset(d.thread, d.values)
	return t
}
