// Package libraries uses the bindings of five real libraries, which are generated into the folders beside this one.
package libraries

import (
	"bytes"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"example/libc"
	"example/lua"
	"example/sqlite"
	"example/yaml"
	"example/zstd"

	"github.com/tenon/tenon/native"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSQLite(t *testing.T) {
	lib := must(sqlite.Load(t.Context()))
	defer lib.Close()
	var (
		db        *sqlite.Sqlite3
		statement *sqlite.Sqlite3_stmt
	)
	lib.Sqlite3_open(native.CString(":memory:"), &db)
	half := must(sqlite.NewSqlite3_create_function_xFunc(lib, func(c *sqlite.Sqlite3_context, _ int32, values **sqlite.Sqlite3_value) {
		lib.Sqlite3_result_double(c, lib.Sqlite3_value_double(*values)/2)
	}))
	lib.Sqlite3_create_function(db, native.CString("half"), 1, sqlite.SQLITE_UTF8, nil, half, 0, 0)
	lib.Sqlite3_prepare_v2(db, lib.Sqlite3_mprintf(native.CString("select half(%d) || ?"), 5), -1, &statement, nil)
	lib.Sqlite3_bind_text(statement, 1, native.CString(" left"), -1, sqlite.SQLITE_TRANSIENT)
	if lib.Sqlite3_step(statement) != sqlite.SQLITE_ROW {
		t.Fatal(native.GoString(lib.Sqlite3_errmsg(db)))
	}
	if got := native.GoString(lib.Sqlite3_column_text(statement, 0)); got != "2.5 left" || native.GoString(lib.Sqlite3_libversion()) != sqlite.SQLITE_VERSION {
		t.Error("got", got)
	}
}

func TestTheCLibrary(t *testing.T) {
	lib, exponent := must(libc.Load(t.Context())), int32(0)
	defer lib.Close()
	if fraction := lib.Frexp(24, &exponent); fraction != 0.75 || exponent != 5 || libc.O_WRONLY != 1 {
		t.Error("got", fraction, exponent)
	}
}

func TestZstd(t *testing.T) {
	lib := must(zstd.Load(t.Context()))
	defer lib.Close()
	text := bytes.Repeat([]byte("tenon "), 1000)
	packed, back := make([]byte, lib.ZSTD_compressBound(uint(len(text)))), make([]byte, len(text))
	size := lib.ZSTD_compress(unsafe.Pointer(&packed[0]), uint(len(packed)), unsafe.Pointer(&text[0]), uint(len(text)), zstd.ZSTD_CLEVEL_DEFAULT)
	in, out := zstd.ZSTD_inBuffer{Src: unsafe.Pointer(&packed[0]), Size: size}, zstd.ZSTD_outBuffer{Dst: unsafe.Pointer(&back[0]), Size: uint(len(back))}
	if left := lib.ZSTD_decompressStream(lib.ZSTD_createDStream(), &out, &in); left != 0 || size > 100 || !bytes.Equal(back, text) {
		t.Error("the round trip failed:", native.GoString(lib.ZSTD_getErrorName(left)))
	}
	if bounds := lib.ZSTD_cParam_getBounds(zstd.ZSTD_c_compressionLevel); bounds.UpperBound != lib.ZSTD_maxCLevel() {
		t.Error("the bounds are", bounds)
	}
	if lib.ZSTD_getFrameContentSize(unsafe.Pointer(&text[0]), 100) != zstd.ZSTD_CONTENTSIZE_ERROR || native.GoString(lib.ZSTD_versionString()) != zstd.ZSTD_VERSION_STRING {
		t.Error("a constant is wrong")
	}
}

func TestLuaCatchesAnErrorFromGo(t *testing.T) {
	lib := must(lua.Load(t.Context()))
	defer lib.Close()
	raise := must(lib.Host.Address("lua_error"))
	half := must(lua.NewLua_CFunction(lib, func(state *lua.Lua_State) (int32, native.TailCall) {
		runtime.GC()
		if n := lib.Lua_tointegerx(state, 1, nil); n%2 == 0 {
			lib.Lua_pushinteger(state, n/2)
			return 1, native.TailCall{}
		}
		lib.Lua_pushstring(state, native.CString("odd"))
		return 0, native.Raise(raise, uintptr(unsafe.Pointer(state)), 0, 0)
	}))
	state := lib.LuaL_newstate()
	defer lib.Lua_close(state)
	lib.LuaL_openlibs(state)
	lib.Lua_pushcclosure(state, half, 0)
	lib.Lua_setglobal(state, native.CString("half"))
	lib.LuaL_loadstring(state, native.CString(`local all = "" for i = 1, 4 do all = all .. select(2, pcall(half, i)) end return all`))
	status := lib.Lua_pcallk(state, 0, lua.LUA_MULTRET, 0, 0, 0)
	if got := native.GoString(lib.Lua_tolstring(state, -1, nil)); status != lua.LUA_OK || got != "odd1odd2" {
		t.Error("got", status, got)
	}
}

func TestYAML(t *testing.T) {
	lib := must(yaml.Load(t.Context()))
	defer lib.Close()
	parser, input := new(yaml.Yaml_parser_t), strings.NewReader("a: [1, two]")
	lib.Yaml_parser_initialize(parser)
	defer lib.Yaml_parser_delete(parser)
	lib.Yaml_parser_set_input(parser, must(yaml.NewYaml_read_handler_t(lib, func(_ unsafe.Pointer, buffer *byte, size uint, read *uint) int32 {
		n, _ := input.Read(unsafe.Slice(buffer, size))
		*read = uint(n)
		return 1
	})), nil)
	var scalars []string
	for event := new(yaml.Yaml_event_t); lib.Yaml_parser_parse(parser, event) == 1 && event.Type != yaml.YAML_STREAM_END_EVENT; lib.Yaml_event_delete(event) {
		if event.Type == yaml.YAML_SCALAR_EVENT {
			scalars = append(scalars, native.GoString(event.Data.Scalar().Value))
		}
	}
	if !slices.Equal(scalars, []string{"a", "1", "two"}) {
		t.Error("got", scalars, native.GoString(parser.Problem))
	}
}
