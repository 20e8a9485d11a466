#include <sqlite3.h>

/* Not static, so that the pointer which SQLite keeps leads to the newest version. */
void price(sqlite3_context *context, int count, sqlite3_value **values) {
  sqlite3_result_int(context, sqlite3_value_int(values[0]) * (100 - DISCOUNT) / 100);
}

int add_functions(sqlite3 *db) {
  return sqlite3_create_function(db, "price", 1, SQLITE_UTF8, 0, price, 0, 0);
}
