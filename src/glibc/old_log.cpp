// For the tool. The linker would take the version of glibc 2.29.
extern "C" {

[[gnu::visibility("default")]] double old_log(double number);
asm(".symver old_log, log@GLIBC_2.2.5");

// The compiler exports a built-in name, and it would then stand in for the old version too.
asm(".hidden log");
double log(double number) { return old_log(number); }
}
