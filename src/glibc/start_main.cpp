// For programs. From 2.34 on, the start files leave a program's constructors to a newer __libc_start_main. The old one
// calls whatever it is given.
// NOLINTBEGIN(clang-diagnostic-reserved-identifier,*-c-arrays)
using Main = int(int, char**, char**);
using Constructor = void(int, char**, char**);

extern "C" {

extern Constructor *__init_array_start[], *__init_array_end[];

[[gnu::visibility("default")]] int old_start_main(Main*, int, char**, Constructor*, void (*)(), void (*)(), void*);
asm(".symver old_start_main, __libc_start_main@GLIBC_2.2.5");

int __libc_start_main(Main* main, int argc, char** argv, Constructor* /*init*/, void (* /*fini*/)(), void (*at_exit)(),
                      void* stack) {
  const auto construct = [](int count, char** words, char** variables) {
    for (Constructor** each = __init_array_start; each != __init_array_end; ++each) (*each)(count, words, variables);
  };
  return old_start_main(main, argc, argv, construct, nullptr, at_exit, stack);
}
}
// NOLINTEND(clang-diagnostic-reserved-identifier,*-c-arrays)
