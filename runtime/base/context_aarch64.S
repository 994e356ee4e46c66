/* The context switch for aarch64. A suspended context is its stack pointer, which points at
 *
 *     x19..x28 x29 x30 d8..d15
 *
 * These are the registers that the ABI makes a callee keep; the compiler has saved the rest. */
#if defined(__aarch64__)
    .text

/* void *context_jump(struct registers *from, const struct registers *to, void *message) */
    .globl context_jump
    .hidden context_jump
    .type context_jump, %function
    .p2align 4
context_jump:
    sub sp, sp, #160
    stp x19, x20, [sp, #0]
    stp x21, x22, [sp, #16]
    stp x23, x24, [sp, #32]
    stp x25, x26, [sp, #48]
    stp x27, x28, [sp, #64]
    stp x29, x30, [sp, #80]
    stp d8, d9, [sp, #96]
    stp d10, d11, [sp, #112]
    stp d12, d13, [sp, #128]
    stp d14, d15, [sp, #144]
    mov x9, sp
    str x9, [x0]
    ldr x9, [x1]
    mov sp, x9
    ldp x19, x20, [sp, #0]
    ldp x21, x22, [sp, #16]
    ldp x23, x24, [sp, #32]
    ldp x25, x26, [sp, #48]
    ldp x27, x28, [sp, #64]
    ldp x29, x30, [sp, #80]
    ldp d8, d9, [sp, #96]
    ldp d10, d11, [sp, #112]
    ldp d12, d13, [sp, #128]
    ldp d14, d15, [sp, #144]
    add sp, sp, #160
    mov x0, x2
    ret
    .size context_jump, . - context_jump

/* void context_prepare(struct registers *registers, void *top, void (*entry)(void *message)) */
    .globl context_prepare
    .hidden context_prepare
    .type context_prepare, %function
context_prepare:
    sub x1, x1, #160
    str x2, [x1]           /* x19 */
    adr x9, first_entry
    stp xzr, x9, [x1, #80] /* x29 ends the chain of frames; x30 */
    str x1, [x0]
    ret
    .size context_prepare, . - context_prepare

    .type first_entry, %function
first_entry:
    .cfi_startproc
    .cfi_undefined x30
    blr x19
    brk #0
    .cfi_endproc
    .size first_entry, . - first_entry
#endif

    .section .note.GNU-stack, "", %progbits
