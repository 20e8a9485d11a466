package cdecl

import (
	"debug/dwarf"
	"path"
)

// A sourceFile is a row of a line table's list of files, or of its list of folders.
type sourceFile struct{ folder, name string }

// readFiles gives each unit the files in the header of its line table (DWARF 5, section 6.2.4).
func (d *decoder) readFiles() {
	tables := map[uint64][]sourceFile{}
	for _, u := range d.units {
		if !u.root.has(dwarf.AttrStmtList) || u.files != nil || d.err != nil {
			continue
		}
		offset := uint64(u.root.number(dwarf.AttrStmtList))
		if _, known := tables[offset]; !known {
			tables[offset] = d.readLineHeader(u, offset)
		}
		u.files = tables[offset]
	}
}

func (d *decoder) readLineHeader(u *compileUnit, offset uint64) (files []sourceFile) {
	c, offsetSize := cursorAt(d.sections[".debug_line"], offset).contribution()
	d.claim(".debug_line", offset, len(c.data))
	e := encoding{version: int(c.fixed(2)), offsetSize: offsetSize}
	if e.version >= 5 {
		e.addressSize = int(c.fixed(2) & 0xff) // and the size of a segment selector
	}
	c.fixed(offsetSize + 4) // the header's length, and parameters of the line program
	if e.version >= 4 {
		c.fixed(1)
	}
	c.bytes(c.fixed(1) - 1) // the operand counts of its opcodes
	if e.version >= 5 {
		files = d.readFileList(u, c, e, d.readFileList(u, c, e, nil))
	} else {
		files = readOldFileLists(c, d.text(&u.root, dwarf.AttrCompDir))
	}
	if c.short || e.version < 2 || e.version > 5 {
		d.fail(".debug_line", offset, "the header of the line table is damaged")
	}
	return files
}

// readFileList reads a list of DWARF 5, which starts with the forms of its columns.
func (d *decoder) readFileList(u *compileUnit, c *cursor, e encoding, folders []sourceFile) (files []sourceFile) {
	const pathColumn, folderColumn = 1, 2
	columns := make([]attribute, c.fixed(1))
	for i := range columns {
		columns[i] = attribute{name: dwarf.Attr(c.uleb()), form: uint32(c.uleb())}
	}
	for count := c.uleb(); count > 0 && !c.short && d.err == nil; count-- {
		var file sourceFile
		before := len(c.data)
		for _, a := range columns {
			switch c.short = !a.read(c, e) || c.short; {
			case a.name == pathColumn:
				file.name = d.stringOf(u, a)
			case a.name == folderColumn && a.value < uint64(len(folders)):
				file.folder = folders[a.value].name
			}
			d.spend(u.root.offset, 1+len(file.name))
		}
		files, c.short = append(files, file), c.short || len(c.data) == before
	}
	return files
}

// readOldFileLists reads the lists of DWARF 2 to 4, which count from 1.
func readOldFileLists(c *cursor, compiledIn string) []sourceFile {
	folders, files := []string{compiledIn}, []sourceFile{{}}
	for folder := c.text(); folder != ""; folder = c.text() {
		folders = append(folders, folder)
	}
	for name := c.text(); name != ""; name = c.text() {
		file := sourceFile{name: name}
		if folder := c.uleb(); folder < uint64(len(folders)) {
			file.folder = folders[folder]
		}
		c.uleb() // its time
		c.uleb() // and its size
		files = append(files, file)
	}
	return files
}

// file returns the path of one of a unit's files, or "".
func (d *decoder) file(u *compileUnit, index uint64) string {
	if index >= uint64(len(u.files)) || d.err != nil {
		return ""
	}
	f := &u.files[index]
	if f.folder != "" && !path.IsAbs(f.name) {
		d.spend(u.root.offset, len(f.folder)+len(f.name))
		*f = sourceFile{name: path.Join(f.folder, f.name)}
	}
	return f.name
}
