/* Short names for atomics and branch hints. Plain atomic_* calls are sequentially consistent. */
#ifndef RUNTIME_CPU_H
#define RUNTIME_CPU_H

#include <stdatomic.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* For a rare case, so that the common one in its caller needs no stack frame. */
#define NEVER_INLINE static __attribute__((noinline))

#define load_relaxed(object) atomic_load_explicit(object, memory_order_relaxed)
#define load_acquire(object) atomic_load_explicit(object, memory_order_acquire)
#define store_relaxed(object, value) atomic_store_explicit(object, value, memory_order_relaxed)
#define store_release(object, value) atomic_store_explicit(object, value, memory_order_release)

/* For an object with one writer at a time, which others only read: no locked instruction. */
#define add_as_owner(object, amount) store_relaxed(object, load_relaxed(object) + (amount))

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WITH_ASAN 1
#endif
#if __has_feature(thread_sanitizer)
#define WITH_TSAN 1
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) && !defined(WITH_ASAN)
#define WITH_ASAN 1
#endif
#if defined(__SANITIZE_THREAD__) && !defined(WITH_TSAN)
#define WITH_TSAN 1
#endif
#ifdef SL_SIMULATED /* it borrows TSan's instrumentation, and not its library */
#undef WITH_TSAN
#endif

/* Orders earlier stores before later loads, which release and acquire do not. */
static inline void full_fence(void)
{
    atomic_thread_fence(memory_order_seq_cst);
}

#endif
