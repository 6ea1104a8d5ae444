// Netlib's code would else take these from glibc 2.29, and the tests on 2.28 would have no device.
  .text
.irp name, log, pow
  .symver old_\name, \name@GLIBC_2.2.5
  .globl \name
  .hidden \name
\name:
  jmp old_\name@PLT
.endr

  .section .note.GNU-stack, "", @progbits
