package target

// IsStated reports whether a triple names an architecture. IR with no such triple may be compiled for any.
func (t Triple) IsStated() bool { return t.Arch != NoArch && t.ArchName() != "unknown" }
