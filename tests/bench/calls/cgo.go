package calls

/*
#cgo LDFLAGS: ${SRCDIR}/generated/add.o -l:libsqlite3.a -lm
#include <sqlite3.h>
int add(int, int), repeat(int (*)(int, int), int), addInGo(int, int);
int withoutStatistics(void);
*/
import "C"

import "unsafe"

func cgoAdd(a, b int32) int32 { return int32(C.add(C.int(a), C.int(b))) }

func cgoRepeat(n int) int32 { return int32(C.repeat((*[0]byte)(C.addInGo), C.int(n))) }

//export addInGo
func addInGo(a, b C.int) C.int { return a + b }

type cgoDatabase struct {
	db             *C.sqlite3
	insert, values *C.sqlite3_stmt
}

func openCgo() database {
	d := new(cgoDatabase)
	C.withoutStatistics()
	C.sqlite3_open_v2(C.CString(":memory:"), &d.db, openFlags, nil)
	d.exec(createSQL)
	C.sqlite3_prepare_v2(d.db, C.CString(insertSQL), -1, &d.insert, nil)
	C.sqlite3_prepare_v2(d.db, C.CString(selectSQL), -1, &d.values, nil)
	return d
}

func (d *cgoDatabase) exec(sql string) {
	C.sqlite3_exec(d.db, (*C.char)(unsafe.Pointer(&[]byte(sql + "\x00")[0])), nil, nil, nil)
}

var cgoName = C.CString(name)

func (d *cgoDatabase) add(rows int) {
	for i := range rows {
		C.sqlite3_bind_int64(d.insert, 1, C.sqlite3_int64(i))
		C.sqlite3_bind_text(d.insert, 2, cgoName, C.int(len(name)), nil)
		C.sqlite3_bind_double(d.insert, 3, price)
		C.sqlite3_step(d.insert)
		C.sqlite3_reset(d.insert)
	}
}

func (d *cgoDatabase) scan() (t total) {
	for C.sqlite3_step(d.values) == C.SQLITE_ROW {
		text := (*byte)(C.sqlite3_column_text(d.values, 1))
		t.add(int64(C.sqlite3_column_int64(d.values, 0)), text, int32(C.sqlite3_column_bytes(d.values, 1)), float64(C.sqlite3_column_double(d.values, 2)))
	}
	C.sqlite3_reset(d.values)
	return t
}
