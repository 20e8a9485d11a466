//go:build linux && (amd64 || arm64 || arm)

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
	"unsafe"

	"github.com/tenon/tenon/native"
)

//go:generate sh -c "cp $(cc -print-file-name=libsqlite3.a) lib/"
//go:embed all:lib
var embedded embed.FS

type shell struct {
	host   *native.Host
	plugin *native.Replaceable
	db     uintptr

	exec     func(db uintptr, sql string, callback, argument, message uintptr) (int32, error)
	errmsg   func(db uintptr) string
	printRow uintptr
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
	if err := errors.Join(lines.Err(), s.host.Close()); err != nil {
		log.Fatal(err)
	}
}

func start(ctx context.Context) (s *shell, err error) {
	archive, err := embedded.ReadFile("lib/libsqlite3.a")
	if err != nil {
		return nil, errors.New("this program was built without SQLite; run go generate first")
	}
	s = &shell{}
	if s.host, err = native.NewHost(native.Options{}); err != nil {
		return nil, err
	}
	if _, err := s.host.Load(ctx, native.Bytes("libsqlite3.a", archive)); err != nil {
		return nil, err
	}
	open, errOpen := native.Bind[func(name string, db *uintptr) int32](s.host, "sqlite3_open")
	if err := errors.Join(errOpen, bind(s.host, "sqlite3_exec", &s.exec), bind(s.host, "sqlite3_errmsg", &s.errmsg)); err != nil {
		return nil, err
	}
	if s.printRow, err = s.host.Callback(printRow); err != nil {
		return nil, err
	}
	var db uintptr
	if open(":memory:", &db) != 0 {
		return nil, errors.New(s.errmsg(db))
	}
	s.db = db
	return s, nil
}

func bind[F any](host *native.Host, name string, function *F) (err error) {
	*function, err = native.Bind[F](host, name)
	return err
}

// printRow is called by SQLite.
func printRow(_ uintptr, count int32, values, _ *unsafe.Pointer) int32 {
	var row []string
	for _, value := range unsafe.Slice(values, count) {
		row = append(row, native.String(value))
	}
	fmt.Println(strings.Join(row, "|"))
	return 0
}

func (s *shell) query(sql string) error {
	status, err := s.exec(s.db, sql, s.printRow, 0, 0)
	if status != 0 {
		return errors.New(s.errmsg(s.db))
	}
	return err
}

func (s *shell) load(ctx context.Context, path string) (err error) {
	if s.plugin != nil {
		return s.plugin.Replace(ctx, native.File(path))
	}
	if s.plugin, err = s.host.LoadReplaceable(ctx, native.File(path)); err != nil {
		return err
	}
	add, err := native.Bind[func(db uintptr) int32](s.host, "add_functions")
	if err == nil && add(s.db) != 0 {
		return errors.New(s.errmsg(s.db))
	}
	return err
}
