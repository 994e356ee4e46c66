#include "runners/plugin.h"

#include "util/alloc.h"
#include "util/text.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>

/* What a simulated thread may take from the C library: it computes, allocates, formats or aborts,
 * or the simulator has its own. The hardened __*_chk forms count too. */
#define HARMLESS                                                                                   \
    "^_*(mem(chr|cmp|cpy|move|set)|str[a-z]+|stpcpy|bcmp|qsort|bsearch|l*abs|ato[fil]|"            \
    "ctype_[a-z_]+|to(low|upp)er|ldexp|frexp|modf|malloc|calloc|realloc|aligned_alloc|free|"       \
    "v?(f|s|sn|as)?printf|f?put[cs]|putchar|fwrite|fflush|std(out|err)|abort|assert_fail|"         \
    "errno_location|stack_chk_(fail|guard)|pthread_mutex_(init|destroy|(try|un)?lock))(_chk)?$"

/* What is unsafe in a hook that has no guard. */
#define UNSAFE_IN_HOOKS                                                                            \
    "^sl_((accept|alloc|close|connect|p?read|preempt_check|run|select|sleep|start|work_do|write|"  \
    "yield)$|(block|chan|file|job|mutex|net|outside|pool|rwmutex|semaphore|set|ticker|timer)_|"    \
    "spawn|wait)"

/* NULL for the command itself, whose name is empty. */
static struct link_map *library_of(const void *address)
{
    Dl_info info;
    struct link_map *library = NULL;
    bool found = address && dladdr1(address, &info, (void **)&library, RTLD_DL_LINKMAP);
    return found && library->l_name[0] ? library : NULL;
}

void copy_library_of(const void *address, char path[PATH_MAX])
{
    const struct link_map *library = library_of(address);
    snprintf(path, PATH_MAX, "%s", library ? library->l_name : "");
}

/* The loader has made the addresses among these absolute. */
static uintptr_t dynamic_entry(const struct link_map *library, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The first symbol that it needs from elsewhere and that `is_wanted`; or NULL. */
static const char *find_import(const struct link_map *library, bool (*is_wanted)(const char *name))
{
    static const ElfW(Sxword) tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    /* NOLINTBEGIN(performance-no-int-to-ptr,clang-analyzer-core.NullDereference) */
    const ElfW(Sym) *symbols = (const void *)dynamic_entry(library, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(library, DT_STRTAB);
    for (size_t t = 0; symbols && names && t < COUNT_OF(tables); t++) {
        const ElfW(Rela) *uses = (const void *)dynamic_entry(library, tables[t][0]);
        for (size_t i = 0; i < dynamic_entry(library, tables[t][1]) / sizeof *uses; i++) {
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(uses[i].r_info)];
            if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL &&
                is_wanted(names + symbol->st_name))
                return names + symbol->st_name;
        }
    }
    /* NOLINTEND(performance-no-int-to-ptr,clang-analyzer-core.NullDereference) */
    return NULL;
}

static bool is_hook(const char *name)
{
    return strncmp(name, "__tsan_", strlen("__tsan_")) == 0;
}

bool plugin_is_compiled_for(const void *address, bool simulation, struct sl_error *error)
{
    const struct link_map *library = library_of(address);
    bool under_real_tsan = dlsym(RTLD_DEFAULT, "__tsan_acquire");
    if (!library || (find_import(library, is_hook) != NULL) == simulation ||
        (under_real_tsan && !simulation))
        return true;
    const char *file = basename(library->l_name);
    AUTO_FREE char *source = xasprintf("%.*s.c", (int)strcspn(file, "."), file);
    AUTO_FREE char *source_word = shell_word(source);
    AUTO_FREE char *file_word = shell_word(file);
    return sl_fail(error,
                   "'%s' was compiled for %s. For %s, compile its source again:\n"
                   "  cc -O2 -shared -fPIC $(pkg-config --cflags %s) %s -o %s",
                   file, simulation ? "real runs" : "the simulator, and needs --machine",
                   simulation ? "--machine" : "real runs", simulation ? "schedlab-sim" : "schedlab",
                   source_word, file_word);
}

static bool is_unsafe_in_hooks(const char *name)
{
    static regex_t unsafe;
    static bool compiled;
    if (!compiled)
        compiled = regcomp(&unsafe, UNSAFE_IN_HOOKS, REG_EXTENDED | REG_NOSUB) == 0;
    return !compiled || regexec(&unsafe, name, 0, NULL, 0) == 0;
}

bool plugin_needs_guards(const void *address)
{
    const struct link_map *library = library_of(address);
    return library && find_import(library, is_unsafe_in_hooks);
}

/* A sanitizer puts the C library's functions into the command, so the C library is asked too. */
static bool reaches_system(const char *name)
{
    static regex_t harmless;
    static void *libc;
    if (!libc) {
        libc = dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD);
        regcomp(&harmless, HARMLESS, REG_EXTENDED | REG_NOSUB);
    }
    if (regexec(&harmless, name, 0, NULL, 0) == 0)
        return false;
    const struct link_map *home = library_of(dlsym(RTLD_DEFAULT, name));
    return dlsym(libc, name) || (home && strcmp(basename(home->l_name), LIBM_SO) != 0);
}

bool plugin_can_be_simulated(const void *address, struct sl_error *why_not)
{
    struct link_map *library = library_of(address);
    if (!library)
        return true;
    size_t thread_storage = 0;
    dlinfo(library, RTLD_DI_TLS_MODID, &thread_storage);
    const char *used =
        thread_storage ? "thread-local variables" : find_import(library, reaches_system);
    return !used || sl_fail(why_not,
                            "the simulator has no model of %s, which '%s' uses; schedlab_os.h has "
                            "the calls that can be simulated",
                            used, basename(library->l_name));
}
