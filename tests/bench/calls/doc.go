// Package calls times calls between Go and C through package native, beside cgo and a port to Go.
// It is a module of its own, so that Tenon does not depend on the port. It needs gcc and libsqlite3-dev.
//
//	go generate && CGO_ENABLED=1 go test -bench .
package calls

//go:generate mkdir -p generated
//go:generate cc -g -O2 -fPIC -c c/add.c -o generated/add.o
//go:generate go tool tenon bind --embed --short add_short -o generated/add/add.go generated/add.o
//go:generate go tool tenon bind --embed --short sqlite3_column_*,sqlite3_bind_* -o generated/sqlite/sqlite.go sqlite3.h -l :libsqlite3.a
//go:generate go tool tenon bind --embed -o generated/plain/plain.go sqlite3.h -l :libsqlite3.a
