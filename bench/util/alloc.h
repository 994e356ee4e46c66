/* Allocation that cannot fail: out of memory, the command says so and exits. Release with free. */
#ifndef BENCH_UTIL_ALLOC_H
#define BENCH_UTIL_ALLOC_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Frees a local when it goes out of scope: AUTO_FREE char *path = path_join(folder, name); */
#define AUTO_FREE __attribute__((cleanup(free_local)))
void free_local(void *address_of_pointer);

/* Returns `memory`, the result of any call that gives NULL only for want of memory. */
void *must_have(void *memory) __attribute__((returns_nonnull));

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Makes room for item number `count` in an array that only this function has grown, from NULL:
 *     items = array_grow(items, count, sizeof *items); items[count++] = item; */
void *array_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#endif
