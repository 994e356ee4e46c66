/* What jump.h needs on x86-64, beside the inline switch. */
#if defined(__x86_64__)
    .text

/* void context_prepare(struct registers *registers, void *top, void (*entry)(void *message)) */
    .globl context_prepare
    .hidden context_prepare
    .type context_prepare, @function
context_prepare:
    leaq first_entry(%rip), %rax
    movq %rsi, 0(%rdi)
    movq %rax, 8(%rdi)
    movq $0, 16(%rdi)   /* rbp: ends the chain of frames */
    movq %rdx, 24(%rdi) /* rbx */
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

/* bool call_that_switches(void *a, void *b, uint64_t c, switching_function *function) */
    .globl call_that_switches
    .hidden call_that_switches
    .type call_that_switches, @function
    .p2align 4
call_that_switches:
    .cfi_startproc
    movq latest_caller@gottpoff(%rip), %r8
    movq (%rsp), %rax
    movq %rax, %fs:(%r8)
    pushq %r8
    .cfi_adjust_cfa_offset 8
    callq *%rcx
    popq %r8
    .cfi_adjust_cfa_offset -8
    movq (%rsp), %rcx
    cmpq %rcx, %fs:(%r8)
    je 1f
    .cfi_remember_state
    popq %rcx
    .cfi_adjust_cfa_offset -8
    .cfi_register rip, rcx
    jmpq *%rcx
    .cfi_restore_state
1:  ret
    .cfi_endproc
    .size call_that_switches, . - call_that_switches

    .section .tbss, "awT", @nobits
    .p2align 3
latest_caller: /* on this thread; only a hint */
    .zero 8
#endif

    .section .note.GNU-stack, "", %progbits
