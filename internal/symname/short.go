package symname

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Short is Demangle without parameters and template arguments, for a name inside a sentence.
func Short(name string) string {
	if Demangle(name) == name {
		return name
	}
	short := demangle.Filter(name, demangle.NoParams, demangle.NoTemplateParams, demangle.MaxLength(longestDemangledLog))
	return strings.ReplaceAll(short, "std::__cxx11::", "std::")
}
