// With -fcommon this has no place of its own until it is linked.
int tentative;
