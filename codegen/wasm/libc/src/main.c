// llc leaves the name of a main with arguments as it is.
int __plain_main(int argc, char **argv) __asm__("main");

int __main_argc_argv(int argc, char **argv) { return __plain_main(argc, argv); }
