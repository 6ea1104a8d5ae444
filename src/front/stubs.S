// Every BLAS symbol of a front is a jump through a slot, so arguments of any kind pass untouched. The slots start
// empty, which leaves nothing to do at load.
#include <cet.h>

  .text
  .set index, 0

.macro stub name
  .globl \name
  .type \name, @function
  .p2align 5
\name:
  .cfi_startproc
  _CET_ENDBR
  movq liftblas_slots + 8 * index(%rip), %r11
  testq %r11, %r11
  jz 1f
  jmp *%r11
1:
  movl $index, %r11d
  jmp resolve_and_jump
  .cfi_endproc
  .size \name, . - \name
  .set index, index + 1
.endm

#define SYMBOL(name) stub name
#include "symbols.inc"

.macro move_arguments integer, real
  .set offset, 0
  .irp register, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
  \real %\register, offset
  .set offset, offset + 16
  .endr
  // rax counts the vector arguments of cblas_xerbla, which is variadic.
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
  \integer %\register, offset
  .set offset, offset + 8
  .endr
.endm

.macro save_integer register, offset
  movq \register, \offset(%rsp)
.endm
.macro save_real register, offset
  movups \register, \offset(%rsp)
.endm
.macro load_integer register, offset
  movq \offset(%rsp), \register
.endm
.macro load_real register, offset
  movups \offset(%rsp), \register
.endm

  .set frame, 8 * 16 + 7 * 8
  .type resolve_and_jump, @function
  .p2align 4
resolve_and_jump:
  .cfi_startproc
  subq $frame, %rsp
  .cfi_adjust_cfa_offset frame
  move_arguments save_integer, save_real
  movq %r11, %rdi
  movq frame(%rsp), %rsi
  call liftblas_resolve
  movq %rax, %r11
  move_arguments load_integer, load_real
  addq $frame, %rsp
  .cfi_adjust_cfa_offset -frame
  jmp *%r11
  .cfi_endproc
  .size resolve_and_jump, . - resolve_and_jump

  .bss
  .globl liftblas_slots
  .hidden liftblas_slots
  .p2align 6
liftblas_slots:
  .zero 8 * index

  .section .note.GNU-stack, "", @progbits
