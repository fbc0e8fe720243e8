#include "obj_words.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\f\v";

/* Appends a line, less its ending, which may be LF, CRLF or CR. */
static bool append_line(FILE *file, obj_statement *statement, clustess_error *error) {
    int byte = 0;
    statement->lines_read++;
    while ((byte = getc_unlocked(file)) != EOF && byte != '\n' && byte != '\r') {
        if (byte)
            APPEND(statement->text, (char)byte);
        else if (getc_unlocked(file) != EOF) /* ZBrush ends its files with one */
            return COMPLAIN(error, "a zero byte: the file is not ASCII or UTF-8 text");
    }
    if (byte == '\r' && (byte = getc_unlocked(file)) != '\n' && byte != EOF)
        (void)ungetc(byte, file);
    return !ferror(file) || COMPLAIN(error, "%s", strerror(errno));
}

/* Within a material's name, as in Material_#25, the sign is a letter. */
static bool starts_comment(const char *text, size_t at) {
    static const char naming[] = "usemtl";
    return text[at] == '#' && (at < sizeof naming || strchr(blanks, text[at - 1]) ||
                               memcmp(text, naming, strlen(naming)) != 0);
}

/* Drops the comment from the line that starts at `first`. True if a backslash continues it. */
static bool trim_line(obj_statement *statement, size_t first) {
    char *text = statement->text.items;
    size_t end = first;
    while (end < statement->text.count && !starts_comment(text, end))
        end++;
    while (end > first && strchr(blanks, text[end - 1]))
        end--;
    statement->text.count = end;
    const bool continues = end > first && text[end - 1] == '\\';
    if (continues)
        text[end - 1] = ' ';
    return continues;
}

static void split_words(obj_statement *statement) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    APPEND(statement->text, '\0');
    char *text = statement->text.items, *rest = NULL;
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    for (char *word = strtok_r(text, blanks, &rest); word; word = strtok_r(NULL, blanks, &rest))
        APPEND(statement->words, word);
}

bool read_statement(FILE *file, obj_statement *statement, clustess_error *error) {
    statement->words.count = 0;
    while (!statement->words.count && !feof(file)) {
        statement->text.count = 0;
        statement->line = statement->lines_read + 1;
        for (bool continues = true; continues;) {
            const size_t first = statement->text.count;
            if (!append_line(file, statement, error))
                return false;
            if (first && feof(file) && statement->text.count == first)
                return COMPLAIN(error, "the file ends inside a continued line");
            continues = trim_line(statement, first);
        }
        split_words(statement);
    }
    return true;
}

void release_statement(obj_statement *statement) {
    free(statement->text.items);
    free(statement->words.items);
}

bool parse_float(const char *word, float *value, clustess_error *error) {
    char *end = NULL;
    *value = strtof(word, &end);
    if (*end == ',')
        return COMPLAIN(error, "\"%.60s\" has a comma; numbers need a decimal point", word);
    if (end == word || *end || !isfinite(*value))
        return COMPLAIN(error, "\"%.60s\" is not a finite number", word);
    return true;
}

bool parse_integer(const char *word, int32_t *value, clustess_error *error) {
    char *end = NULL;
    const long long parsed = strtoll(word, &end, 10);
    if (end == word || *end || parsed < -INT32_MAX || parsed > INT32_MAX)
        return COMPLAIN(error, "\"%.60s\" is not a whole number of 32 bits", word);
    *value = (int32_t)parsed;
    return true;
}
