/* Makes any text safe for a shell or for JSON. */
#include "util/text.h"

#include "util/alloc.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

char *shell_word(const char *text)
{
    bool plain = text[0] != '\0';
    for (const char *c = text; *c; c++)
        plain &= isalnum((unsigned char)*c) || strchr("-_=+.,:/@%", *c);
    if (plain)
        return xstrdup(text);

    char *word = NULL;
    size_t size = 0;
    FILE *out = must_have(open_memstream(&word, &size));
    fputc('\'', out);
    for (const char *c = text; *c; c++) {
        if (*c == '\'')
            fputs("'\\''", out);
        else
            fputc(*c, out);
    }
    fputc('\'', out);
    fclose(out);
    return word;
}

json_t *json_from_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    if (string)
        return string;
    AUTO_FREE char *ascii = xstrdup(text);
    for (char *c = ascii; *c; c++)
        if (!isascii(*c))
            *c = '?';
    return must_have(json_string(ascii));
}
