// Runs the loading program's code from a constructor, which means under the loader's lock.
extern "C" void in_constructor();

[[gnu::constructor]] static void construct() { in_constructor(); }
