package main

import (
	"cmp"
	"encoding"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/pass"
)

// results are the structures that reach JavaScript. Those that they hold follow.
var results = []any{
	tenon.Report{},
	tenon.FunctionSummary{},
	tenon.FlowGraph{},
	tenon.FrameReport{},
	tenon.AllocReport{},
	tenon.RegionReport{},
	tenon.RegionChoice{},
	tenon.LinkResult{},
	pass.Pass{},
}

// renamed holds the types whose Go name would not do outside their package.
var renamed = map[string]string{
	"tenon.Report":   "OptReport",
	"allocopt.Frame": "InlinedFrame",
}

func writeTypes(path string) error {
	g := generator{named: map[string]reflect.Type{}, sources: map[string]*source{}}
	for _, result := range results {
		g.spell(reflect.TypeOf(result))
	}
	if g.err != nil {
		return g.err
	}
	header := "// Generated from the Go structures by \"go run ./wasmbuild -types\". Do not edit.\n"
	types := header + g.declarations.String()
	if old, _ := os.ReadFile(path); string(old) == types {
		return nil // another build may be reading it
	}
	return os.WriteFile(path, []byte(types), 0o666)
}

// A generator writes the TypeScript types of what encoding/json makes of Go values.
type generator struct {
	declarations strings.Builder
	named        map[string]reflect.Type
	sources      map[string]*source
	err          error
}

func (g *generator) fail(format string, args ...any) string {
	g.err = cmp.Or(g.err, fmt.Errorf(format, args...))
	return "never"
}

func (g *generator) spell(t reflect.Type) string {
	if t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return "string"
	}
	if _, custom := t.MethodByName("MarshalJSON"); custom {
		return g.fail("%s has its own JSON form", t)
	}
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return "boolean"
	case kind >= reflect.Int && kind <= reflect.Float64:
		return "number"
	case kind == reflect.Pointer:
		return g.spell(t.Elem())
	case kind == reflect.Slice && t.Elem().Kind() != reflect.Uint8, kind == reflect.Array:
		return g.spell(t.Elem()) + "[]"
	case kind == reflect.Map:
		return "Record<string, " + g.spell(t.Elem()) + ">"
	case kind == reflect.String && (t.PkgPath() == "" || g.source(t).constants[t.Name()] == nil):
		return "string"
	case kind == reflect.String, kind == reflect.Struct && t.Name() != "":
		return g.declare(t)
	}
	return g.fail("%s has no TypeScript type", t)
}

func (g *generator) declare(t reflect.Type) string {
	name := cmp.Or(renamed[t.String()], t.Name())
	if other := g.named[name]; other == t {
		return name
	} else if other != nil {
		return g.fail("%s and %s have one name: add one to renamed", t, other)
	}
	g.named[name] = t
	s := g.source(t)
	declaration := fmt.Sprintf("type %s = %s;", name, strings.Join(s.constants[t.Name()], " | "))
	if t.Kind() == reflect.Struct {
		declaration = fmt.Sprintf("interface %s {\n%s}", name, g.fields(t))
	}
	fmt.Fprintf(&g.declarations, "\n%sexport %s\n", comment("", s.comments[t.Name()]), declaration)
	return name
}

func (g *generator) fields(t reflect.Type) string {
	var b strings.Builder
	for field := range t.Fields() {
		tag := strings.Split(field.Tag.Get("json"), ",")
		if field.Anonymous && tag[0] == "" {
			embedded := field.Type
			if embedded.Kind() == reflect.Pointer {
				embedded = embedded.Elem()
			}
			b.WriteString(g.fields(embedded))
			continue
		}
		if !field.IsExported() || tag[0] == "-" {
			continue
		}
		key, spelled := cmp.Or(tag[0], field.Name), g.spell(field.Type)
		if slices.Contains(tag[1:], "string") {
			spelled = "string"
		}
		if slices.Contains(tag[1:], "omitempty") || slices.Contains(tag[1:], "omitzero") {
			key += "?"
		} else if field.Type.Kind() == reflect.Pointer {
			spelled += " | null"
		}
		fmt.Fprintf(&b, "%s  %s: %s;\n", comment("  ", g.source(t).comments[t.Name()+"."+field.Name]), key, spelled)
	}
	return b.String()
}

func comment(indent, text string) string {
	if text == "" {
		return ""
	}
	return indent + "/** " + strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "*/", "* /") + " */\n"
}

// A source is what reflection does not know about a package.
type source struct {
	comments  map[string]string   // by "Type" and "Type.Field"
	constants map[string][]string // the literals of each type
}

func (g *generator) source(t reflect.Type) *source {
	if s := g.sources[t.PkgPath()]; s != nil {
		return s
	}
	s := &source{map[string]string{}, map[string][]string{}}
	g.sources[t.PkgPath()] = s
	pkg, err := build.Import(t.PkgPath(), ".", 0)
	g.err = cmp.Or(g.err, err)
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(pkg.Dir, name), nil, parser.ParseComments)
		if g.err = cmp.Or(g.err, err); err != nil {
			continue
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok {
				s.read(group)
			}
		}
	}
	return s
}

func (s *source) read(group *ast.GenDecl) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			if t, typed := spec.Type.(*ast.Ident); typed && group.Tok == token.CONST {
				if literal, ok := spec.Values[0].(*ast.BasicLit); ok {
					s.constants[t.Name] = append(s.constants[t.Name], literal.Value)
				}
			}
		case *ast.TypeSpec:
			s.comments[spec.Name.Name] = cmp.Or(spec.Doc, group.Doc).Text()
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range fields.Fields.List {
					for _, name := range field.Names {
						s.comments[spec.Name.Name+"."+name.Name] = cmp.Or(field.Doc, field.Comment).Text()
					}
				}
			}
		}
	}
}
