// Nothing calls this, so the linker leaves it in the archive.
static unsigned state = 1;

unsigned next_random(void) { return state = state * 1664525 + 1013904223; }
