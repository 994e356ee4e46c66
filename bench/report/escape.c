/* Escapes text for terminals, HTML, CSV, gnuplot and file names. */
#include "report/escape.h"

#include "util/alloc.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MAX_FILE_NAME = 80 }; /* leaves room for a hash and a suffix on any file system */

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* The bytes in the character at `text`; 0 if it is not UTF-8, or if XML forbids it. */
static size_t character_length(const char *text)
{
    static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000}; /* below 0xa0 are controls */
    unsigned char first = (unsigned char)text[0];
    if (first < 0x80)
        return 1;
    if (first < 0xc0 || first >= 0xf8)
        return 0;
    size_t length = 2 + (first >= 0xe0) + (first >= 0xf0);
    uint32_t code = first & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(text[i]))
            return 0;
        code = code << 6 | ((unsigned char)text[i] & 0x3fU);
    }
    bool reserved = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return code < least[length] || code > 0x10ffff || reserved ? 0 : length;
}

char *plain_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    text = must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
    for (char *at = text; *at;) {
        size_t length = character_length(at);
        if (length == 0)
            *at = '?';
        else if (iscntrl((unsigned char)*at))
            *at = ' ';
        at += length ? length : 1;
    }
    return text;
}

char *plain_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = plain_vformat(format, arguments);
    va_end(arguments);
    return text;
}

size_t plain_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += !is_continuation(*text);
    return width;
}

void put_html(const char *text, FILE *out)
{
    for (; *text; text++) {
        if (strchr("<>&\"", *text))
            fprintf(out, "&#%d;", *text);
        else
            putc(*text, out);
    }
}

void put_csv(const char *text, FILE *out)
{
    AUTO_FREE char *plain = plain_format("%s", text);
    char first = plain[strspn(plain, " ")];
    bool like_formula = first && strchr("=+-@", first);
    if (!like_formula && !strpbrk(plain, "\",;")) {
        fputs(plain, out);
        return;
    }
    fputs(like_formula ? "\"'" : "\"", out);
    for (const char *at = plain; *at; at++) {
        if (*at == '"')
            putc('"', out);
        putc(*at, out);
    }
    putc('"', out);
}

/* Inside double quotes gnuplot runs `commands`, and its single quotes cannot hold every text, so
 * all but harmless bytes become octal escapes. An escape would swallow a digit after it. */
void put_gnuplot(const char *text, FILE *out)
{
    AUTO_FREE char *plain = plain_format("%s", text);
    bool escaped = false;
    putc('"', out);
    for (const char *at = plain; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (!isdigit(byte))
            escaped = !isalpha(byte) && !strchr(" .,:;()=+-/%_", byte);
        if (escaped)
            fprintf(out, "\\%03o", byte);
        else
            putc(byte, out);
    }
    putc('"', out);
}

char *safe_file_name(const char *text)
{
    char name[MAX_FILE_NAME + 1];
    size_t length = 0;
    bool lossy = !*text;
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        hash = (hash ^ byte) * 16777619U;
        bool plain = islower(byte) || isdigit(byte) || (length > 0 && strchr("-_.:=", byte));
        lossy |= !plain || length == MAX_FILE_NAME;
        if (plain && length < MAX_FILE_NAME)
            name[length++] = strchr(":=", byte) ? '-' : *text;
    }
    name[length] = '\0';
    return lossy ? xasprintf("%s%s%08x", name, length ? "-" : "", hash) : xstrdup(name);
}
