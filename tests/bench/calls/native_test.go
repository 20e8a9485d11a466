package calls

import (
	"context"
	"sync"

	"github.com/tenon/tenon/native"
	"github.com/tenon/tenon/tests/bench/calls/generated/plain"
	"github.com/tenon/tenon/tests/bench/calls/generated/sqlite"
)

// Package sqlite declares the accessors short, as the guide does, and package plain none. The code is
// written out for each, since an interface between them would add to every call.

var nativeName = native.CString(name)

type sqliteDatabase struct {
	lib            *sqlite.Library
	db             *sqlite.Sqlite3
	insert, values *sqlite.Sqlite3_stmt
}

var loadShort = sync.OnceValue(func() *sqlite.Library {
	lib := must(sqlite.Load(context.Background()))
	lib.Sqlite3_config(sqlite.SQLITE_CONFIG_MEMSTATUS, 0)
	return lib
})

func openShort() database {
	d := &sqliteDatabase{lib: loadShort()}
	d.lib.Sqlite3_open_v2(native.CString(":memory:"), &d.db, openFlags, nil)
	d.exec(createSQL)
	d.lib.Sqlite3_prepare_v2(d.db, native.CString(insertSQL), -1, &d.insert, nil)
	d.lib.Sqlite3_prepare_v2(d.db, native.CString(selectSQL), -1, &d.values, nil)
	return d
}

func (d *sqliteDatabase) exec(sql string) { d.lib.Sqlite3_exec(d.db, native.CString(sql), 0, nil, nil) }

func (d *sqliteDatabase) add(rows int) {
	for i := range rows {
		d.lib.Sqlite3_bind_int64(d.insert, 1, int64(i))
		d.lib.Sqlite3_bind_text(d.insert, 2, nativeName, int32(len(name)), sqlite.SQLITE_STATIC)
		d.lib.Sqlite3_bind_double(d.insert, 3, price)
		d.lib.Sqlite3_step(d.insert)
		d.lib.Sqlite3_reset(d.insert)
	}
}

func (d *sqliteDatabase) scan() (t total) {
	for d.lib.Sqlite3_step(d.values) == sqlite.SQLITE_ROW {
		text := d.lib.Sqlite3_column_text(d.values, 1)
		t.add(d.lib.Sqlite3_column_int64(d.values, 0), text, d.lib.Sqlite3_column_bytes(d.values, 1), d.lib.Sqlite3_column_double(d.values, 2))
	}
	d.lib.Sqlite3_reset(d.values)
	return t
}

type plainDatabase struct {
	lib            *plain.Library
	db             *plain.Sqlite3
	insert, values *plain.Sqlite3_stmt
}

var loadPlain = sync.OnceValue(func() *plain.Library {
	lib := must(plain.Load(context.Background()))
	lib.Sqlite3_config(plain.SQLITE_CONFIG_MEMSTATUS, 0)
	return lib
})

func openPlain() database {
	d := &plainDatabase{lib: loadPlain()}
	d.lib.Sqlite3_open_v2(native.CString(":memory:"), &d.db, openFlags, nil)
	d.exec(createSQL)
	d.lib.Sqlite3_prepare_v2(d.db, native.CString(insertSQL), -1, &d.insert, nil)
	d.lib.Sqlite3_prepare_v2(d.db, native.CString(selectSQL), -1, &d.values, nil)
	return d
}

func (d *plainDatabase) exec(sql string) { d.lib.Sqlite3_exec(d.db, native.CString(sql), 0, nil, nil) }

func (d *plainDatabase) add(rows int) {
	for i := range rows {
		d.lib.Sqlite3_bind_int64(d.insert, 1, int64(i))
		d.lib.Sqlite3_bind_text(d.insert, 2, nativeName, int32(len(name)), plain.SQLITE_STATIC)
		d.lib.Sqlite3_bind_double(d.insert, 3, price)
		d.lib.Sqlite3_step(d.insert)
		d.lib.Sqlite3_reset(d.insert)
	}
}

func (d *plainDatabase) scan() (t total) {
	for d.lib.Sqlite3_step(d.values) == plain.SQLITE_ROW {
		text := d.lib.Sqlite3_column_text(d.values, 1)
		t.add(d.lib.Sqlite3_column_int64(d.values, 0), text, d.lib.Sqlite3_column_bytes(d.values, 1), d.lib.Sqlite3_column_double(d.values, 2))
	}
	d.lib.Sqlite3_reset(d.values)
	return t
}
