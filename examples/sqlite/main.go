// Sqlite is an SQL shell that carries SQLite's static library and links it when it starts. It is
// built without cgo, and runs where there is neither a compiler nor SQLite.
//
// Each line of its input is SQL for a database in memory, or ".load FILE.o". The first such object
// adds SQL functions, through its add_functions(db); each later one replaces it.
package main

import (
	"bufio"
	"context"
	"embed"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/tenon/tenon/native"
)

//go:generate go run github.com/tenon/tenon/cmd/tenon bind -o bindings.go sqlite3.h -l :libsqlite3.a --only sqlite3_open,sqlite3_prepare_v2,sqlite3_step,sqlite3_finalize,sqlite3_errmsg,sqlite3_column_count,sqlite3_column_text,SQLITE_OK,SQLITE_ROW --short sqlite3_column_*
//go:generate sh -c "cp $(cc -print-file-name=libsqlite3.a) lib/"
//go:embed all:lib
var embedded embed.FS

type shell struct {
	*Library // from bindings.go
	db       *Sqlite3
	plugin   *native.Replaceable
}

func main() {
	log.SetFlags(0)
	ctx := context.Background()
	s, err := start(ctx)
	if err != nil {
		log.Fatal(err)
	}
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		if path, ok := strings.CutPrefix(lines.Text(), ".load "); ok {
			err = s.load(ctx, strings.TrimSpace(path))
		} else {
			err = s.query(lines.Text())
		}
		if err != nil {
			fmt.Println("error:", err)
		}
	}
	if err := errors.Join(lines.Err(), s.Close()); err != nil {
		log.Fatal(err)
	}
}

func start(ctx context.Context) (s *shell, err error) {
	archive, err := embedded.ReadFile("lib/libsqlite3.a")
	if err != nil {
		return nil, errors.New("this program was built without SQLite; run go generate first")
	}
	s = &shell{}
	if s.Library, err = Load(ctx, native.Bytes("libsqlite3.a", archive)); err != nil {
		return nil, err
	}
	return s, s.check(s.Sqlite3_open(native.CString(":memory:"), &s.db))
}

func (s *shell) check(status int32) error {
	if status != SQLITE_OK {
		return errors.New(native.GoString(s.Sqlite3_errmsg(s.db)))
	}
	return nil
}

// query runs each statement of a line, and prints its rows.
func (s *shell) query(sql string) (err error) {
	for rest := native.CString(sql); err == nil && *rest != 0; {
		var statement *Sqlite3_stmt
		if err = s.check(s.Sqlite3_prepare_v2(s.db, rest, -1, &statement, &rest)); statement == nil {
			continue // an error, or only a comment
		}
		for s.Sqlite3_step(statement) == SQLITE_ROW {
			row := make([]string, s.Sqlite3_column_count(statement))
			for i := range row {
				row[i] = native.GoString(s.Sqlite3_column_text(statement, int32(i)))
			}
			fmt.Println(strings.Join(row, "|"))
		}
		err = s.check(s.Sqlite3_finalize(statement))
	}
	return err
}

func (s *shell) load(ctx context.Context, path string) (err error) {
	if s.plugin != nil {
		return s.plugin.Replace(ctx, native.File(path))
	}
	if s.plugin, err = s.Host.LoadReplaceable(ctx, native.File(path)); err != nil {
		return err
	}
	add, err := native.Bind[func(db *Sqlite3) int32](s.Host, "add_functions")
	if err != nil {
		return err
	}
	return s.check(add(s.db))
}
