package allocopt

import (
	"slices"
	"strings"
)

// simpleCFunctions only compute on their arguments. They neither allocate nor call the program.
var simpleCFunctions = strings.Fields(`abs atof atoi atol atoll bcmp free labs llabs
	memchr memcmp memcpy memmove mempcpy memrchr memset stpcpy stpncpy strcasecmp strcat strchr strcmp strcpy strcspn strlen
	strncasecmp strncat strncmp strncpy strnlen strpbrk strrchr strspn strstr strtod strtof strtol strtoll strtoul strtoull
	tolower toupper __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __errno_location sigsetjmp __sigsetjmp`)

// mathFunctions are simple too, with the suffixes f and l as well.
var mathFunctions = strings.Fields(`acos asin atan atan2 cbrt ceil cos cosh exp exp2 expm1 fabs floor fma fmax fmin fmod frexp
	hypot ldexp log log10 log1p log2 modf pow rint round sin sinh sqrt tan tanh trunc`)

func isSimpleCFunction(name string) bool {
	return slices.Contains(simpleCFunctions, name) || slices.Contains(mathFunctions, name) ||
		(strings.HasSuffix(name, "f") || strings.HasSuffix(name, "l")) && slices.Contains(mathFunctions, name[:len(name)-1])
}

// stdioFunctions may allocate, but do not call the program again. Nor do those that end it.
var stdioFunctions = strings.Fields(`fflush fprintf fputc fputs fread fwrite printf putc putchar puts snprintf sprintf sscanf
	vfprintf vsnprintf __isoc99_sscanf __isoc23_sscanf realloc strdup read write abort __assert_fail __stack_chk_fail`)

func isStdioFunction(name string) bool { return slices.Contains(stdioFunctions, name) }
