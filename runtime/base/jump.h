/* The bare context switch, which is all that differs between processors. */
#ifndef RUNTIME_JUMP_H
#define RUNTIME_JUMP_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* What a suspended context needs beside its stack. The .S files know the layout. */
struct registers {
    void *sp;
#if defined(__x86_64__)
    void *pc, *rbp, *rbx;
#endif
};

/* Makes the first jump to `registers` call entry(message). `top` is 16-byte aligned. */
void context_prepare(struct registers *registers, void *top, void (*entry)(void *message));

typedef bool switching_function(void *a, void *b, uint64_t c);

#if defined(__x86_64__)
/* Inline, so that the compiler saves only what is live, and without a call or a return. The
 * processor predicts a return from the calls before it, so after a switch it would guess wrong;
 * an indirect jump it predicts from history. A compiler may keep the frame in rbp and rbx, so those
 * two cannot be left to it. */
static inline __attribute__((always_inline)) void *
context_jump(struct registers *from, const struct registers *to, void *message)
{
    __asm__ volatile("leaq 1f(%%rip), %%rcx\n\t"
                     "movq %%rsp, 0(%[from])\n\t"
                     "movq %%rcx, 8(%[from])\n\t"
                     "movq %%rbp, 16(%[from])\n\t"
                     "movq %%rbx, 24(%[from])\n\t"
                     "movq 24(%[to]), %%rbx\n\t"
                     "movq 16(%[to]), %%rbp\n\t"
                     "movq 0(%[to]), %%rsp\n\t"
                     "jmpq *8(%[to])\n"
                     "1:"
                     : "+a"(message), [from] "+D"(from), [to] "+S"(to)
                     :
                     : "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
                       "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                       "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
#ifdef __AVX512F__
                       "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23",
                       "xmm24", "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0",
                       "k1", "k2", "k3", "k4", "k5", "k6", "k7",
#endif
#ifdef __APX_F__
                       "r16", "r17", "r18", "r19", "r20", "r21", "r22", "r23", "r24", "r25", "r26",
                       "r27", "r28", "r29", "r30", "r31",
#endif
                       "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)",
                       "memory", "cc");
    return message;
}

/* Returns function(a, b, c). After a switch, the processor expects a return to the caller of the G
 * that has just left, and a wrong guess costs a quarter of the time of a message. So this goes back
 * by a jump if that G was called from another place. Otherwise it returns, since the guess is right
 * and a jump would spoil the next ones. Only a tail call gains from this. */
bool call_that_switches(void *a, void *b, uint64_t c, switching_function *function);
#else
void *context_jump(struct registers *from, const struct registers *to, void *message);

static inline bool call_that_switches(void *a, void *b, uint64_t c, switching_function *function)
{
    return function(a, b, c);
}
#endif

#pragma GCC visibility pop

#endif
