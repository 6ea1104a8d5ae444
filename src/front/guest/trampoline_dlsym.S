// What dlsym finds for RTLD_DEFAULT (0) and RTLD_NEXT (-1) depends on its return address, which only a jump keeps.
#include <cet.h>

  .text
  .globl liftblas_dlsym
  .hidden liftblas_dlsym
  .type liftblas_dlsym, @function
  .p2align 4
liftblas_dlsym:
  .cfi_startproc
  _CET_ENDBR
  leaq 1(%rdi), %rax
  cmpq $1, %rax
  ja liftblas_dlsym_in_library
  jmp *liftblas_real_dlsym(%rip)
  .cfi_endproc
  .size liftblas_dlsym, . - liftblas_dlsym

  .section .note.GNU-stack, "", @progbits
