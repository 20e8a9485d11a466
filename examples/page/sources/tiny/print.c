long system_write(const char *bytes, long size);

long bytes_printed;

void print(const char *text) {
  long size = 0;
  while (text[size]) size++;
  bytes_printed += system_write(text, size);
}
