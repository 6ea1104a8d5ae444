// A version that a child's glibc lacks keeps the child from starting. These let the guest load on any from 2.5 on.
#include <cet.h>
#include <sys/syscall.h>

.macro hidden_function name
  .globl \name
  .hidden \name
  .type \name, @function
\name:
  _CET_ENDBR
.endm

  .text
  .symver old_secure_getenv, __secure_getenv@GLIBC_2.2.5
hidden_function secure_getenv
  jmp old_secure_getenv@PLT

  .symver old_memcpy, memcpy@GLIBC_2.2.5
hidden_function memcpy
  jmp old_memcpy@PLT

// It cannot fail for our clocks, so errno is of no concern.
hidden_function clock_gettime
  movl $SYS_clock_gettime, %eax
  syscall
  ret

  .section .note.GNU-stack, "", @progbits
