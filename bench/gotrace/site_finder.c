#include "gotrace/site_finder.h"

#include "util/alloc.h"
#include "util/prefix.h"

#include <string.h>
#include <sys/param.h>

uint32_t new_site(struct recording *out, enum site_kind kind)
{
    out->sites = array_grow(out->sites, out->site_count, sizeof *out->sites);
    out->sites[out->site_count] = (struct site){.kind = kind};
    return out->site_count++;
}

static uint64_t hash_add(uint64_t hash, uint64_t value)
{
    return (hash ^ hash >> 29 ^ value) * UINT64_C(0x9e3779b97f4a7c15);
}

static uint32_t site_with_hash(struct site_finder *finder, uint64_t hash, enum site_kind kind)
{
    size_t site = finder->out->site_count;
    if (!id_map_get(&finder->numbers, hash, &site))
        id_map_add(&finder->numbers, hash, new_site(finder->out, kind));
    return (uint32_t)site;
}

uint32_t site_named(struct site_finder *finder, const char *name, enum site_kind kind)
{
    uint64_t hash = 0;
    for (; *name; name++)
        hash = hash_add(hash, (unsigned char)*name);
    return site_with_hash(finder, hash, kind);
}

/* The first row that matches any of the innermost frames decides. */
static enum site_kind kind_of(const struct gotrace_frame *frames, size_t depth)
{
    enum { INNERMOST = 8 };
    static const struct {
        const char *prefix;
        enum site_kind kind;
    } rows[] = {
        {"sync.(*Mutex).Lock", SITE_MUTEX},
        {"sync.(*RWMutex).Lock", SITE_MUTEX},
        {"sync.(*RWMutex).RLock", SITE_MUTEX},
        {"net.(*netFD).Write", SITE_SOCKET_WRITE},
        {"net.(*netFD).write", SITE_SOCKET_WRITE},
        {"net.(*netFD).", SITE_SOCKET},
        {"syscall.Nanosleep", SITE_SLEEP},
        {"golang.org/x/sys/unix.Nanosleep", SITE_SLEEP},
        {"syscall.Flock", SITE_SLEEP},
        {"os.(*Process).Wait", SITE_SLEEP},
        {"syscall.Fsync", SITE_FILE_SYNC},
        {"syscall.Fdatasync", SITE_FILE_SYNC},
        {"syscall.Pread", SITE_FILE_READ},
        {"golang.org/x/sys/unix.Pread", SITE_FILE_READ},
        {"os.(*File).Read", SITE_FILE_READ},
        {"os.", SITE_FILE},
    };
    for (size_t row = 0; row < COUNT_OF(rows); row++)
        for (size_t i = 0; i < MIN(depth, INNERMOST); i++)
            if (starts_with(frames[i].function, rows[row].prefix))
                return rows[row].kind;
    return SITE_OTHER;
}

static uint32_t group_of(struct site_finder *finder, const struct gotrace_frame *frames,
                         size_t depth)
{
    while (depth > 1 && (strcmp(frames[depth - 1].function, "runtime.goexit") == 0 ||
                         strcmp(frames[depth - 1].function, "runtime.main") == 0))
        depth--;
    const char *root = frames[depth - 1].function;
    bool is_runtime = (starts_with(root, "runtime.") || starts_with(root, "runtime/")) &&
                      strcmp(root, "runtime.main") != 0;
    return site_named(finder, root, is_runtime ? SITE_RUNTIME_GROUP : SITE_GROUP);
}

uint32_t site_of_stack(struct site_finder *finder, struct gotrace_stack *stack)
{
    if (!stack || stack->note)
        return stack ? (uint32_t)(uintptr_t)stack->note : 0;
    struct gotrace_frame frames[GOTRACE_MAX_FRAMES];
    size_t depth = gotrace_frames(finder->trace, stack, frames);
    if (depth == 0)
        return 0;
    uint64_t hash = depth;
    for (size_t i = 0; i < depth; i++)
        hash = hash_add(hash, frames[i].pc);
    uint32_t site = site_with_hash(finder, hash, kind_of(frames, depth));
    uint32_t group = group_of(finder, frames, depth);
    finder->out->sites[site].group = group;
    stack->note = (void *)(uintptr_t)site;
    return site;
}
