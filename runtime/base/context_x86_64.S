/* The context switch for x86-64. A suspended context is its stack pointer, which points at
 *
 *     r15 r14 r13 r12 rbx rbp return-address
 *
 * These are the registers that the ABI makes a callee keep; the compiler has saved the rest. */
#if defined(__x86_64__)
    .text

/* void *context_jump(void **save_sp, void *sp, void *message) */
    .globl context_jump
    .hidden context_jump
    .type context_jump, @function
    .p2align 4
context_jump:
    pushq %rbp
    pushq %rbx
    pushq %r12
    pushq %r13
    pushq %r14
    pushq %r15
    movq %rsp, (%rdi)
    movq %rsi, %rsp
    popq %r15
    popq %r14
    popq %r13
    popq %r12
    popq %rbx
    popq %rbp
    movq %rdx, %rax
    ret
    .size context_jump, . - context_jump

/* void *context_prepare(void *top, void (*entry)(void *message)); top is 16-byte aligned */
    .globl context_prepare
    .hidden context_prepare
    .type context_prepare, @function
context_prepare:
    leaq first_entry(%rip), %rax
    movq %rax, -8(%rdi)
    movq $0, -16(%rdi)   /* rbp: ends the chain of frames */
    movq %rsi, -24(%rdi) /* rbx */
    leaq -56(%rdi), %rax
    ret
    .size context_prepare, . - context_prepare

    .type first_entry, @function
first_entry:
    .cfi_startproc
    .cfi_undefined rip
    movq %rax, %rdi
    callq *%rbx
    ud2
    .cfi_endproc
    .size first_entry, . - first_entry
#endif

    .section .note.GNU-stack, "", %progbits
