/* The part of os.h that is too hot for a call. Include os.h, not this. */
#ifndef RUNTIME_OS_INLINE_H
#define RUNTIME_OS_INLINE_H

/* What os_set_thread_pointer last stored on this thread, or NULL. In assembly, since compilers
 * assume that a function stays on one thread, and would keep the address of a thread-local across a
 * context switch. */
static inline void *os_thread_pointer(void)
{
    void *pointer;
#if defined(__x86_64__)
    __asm__ volatile("movq os_pointer_of_thread@gottpoff(%%rip), %0\n\t"
                     "movq %%fs:(%0), %0"
                     : "=r"(pointer)
                     :
                     : "memory");
#else
    char *thread;
    __asm__ volatile("mrs %1, tpidr_el0\n\t"
                     "adrp %0, :gottprel:os_pointer_of_thread\n\t"
                     "ldr %0, [%0, #:gottprel_lo12:os_pointer_of_thread]\n\t"
                     "ldr %0, [%1, %0]"
                     : "=&r"(pointer), "=&r"(thread)
                     :
                     : "memory");
#endif
    return pointer;
}

/* These two ask for a cache line ahead of its use. Any address will do. */
static inline void os_prefetch_to_read(const void *address)
{
    __builtin_prefetch(address);
}

static inline void os_prefetch_to_write(const void *address)
{
#if defined(__x86_64__)
    __asm__("prefetchw (%0)" : : "r"(address)); /* compilers emit this only for a named CPU */
#else
    __builtin_prefetch(address, 1);
#endif
}

static inline void os_pause(int times)
{
    for (int i = 0; i < times; i++) {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#else
        __asm__ volatile("yield");
#endif
    }
}

/* These two bracket the taking of a lock. A simulated system times it; a real one could not without
 * slowing it down. */
static inline void os_lock_wanted(bool is_scheduler_lock)
{
    (void)is_scheduler_lock;
}

static inline void os_lock_taken(bool is_scheduler_lock)
{
    (void)is_scheduler_lock;
}

/* Comes before a context switch, which a simulated system cannot see and so charges for here. */
static inline void os_stack_changes(void **save_sp, void *sp)
{
    (void)save_sp, (void)sp;
}

#endif
