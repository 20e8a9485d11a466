#include <sqlite3.h>

// cgo cannot call a variadic function.
int withoutStatistics(void) { return sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); }
