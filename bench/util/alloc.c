/* Allocation that cannot fail. */
#include "util/alloc.h"

#include "util/status.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void free_local(void *address_of_pointer)
{
    void *memory = NULL;
    memcpy(&memory, address_of_pointer, sizeof memory);
    free(memory);
}

void *must_have(void *memory)
{
    if (!memory) {
        complain("out of memory");
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return must_have(calloc(count > 0 ? count : 1, size));
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
    return must_have(reallocarray(memory, count > 0 ? count : 1, size));
}

char *xstrdup(const char *text)
{
    return must_have(strdup(text));
}

char *xasprintf(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must_have(length < 0 ? NULL : text);
}

void *array_grow(void *items, size_t count, size_t size)
{
    /* The capacity is the count rounded up to a power of two, so it need not be stored. */
    bool full = (count & (count - 1)) == 0;
    return full ? xreallocarray(items, 2 * count, size) : items;
}
