#include "obj_words.h"

#include <ctype.h>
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
    statement->may_be_cut = byte == EOF;
    if (byte == '\r' && (byte = getc_unlocked(file)) != '\n' && byte != EOF)
        (void)ungetc(byte, file);
    return !ferror(file) || COMPLAIN(error, "%s", strerror(errno));
}

bool is_one_of(const char *word, const char *words) {
    const size_t length = strlen(word);
    for (const char *at = strstr(words, word); length && at; at = strstr(at + 1, word))
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

bool is_naming(const char *keyword) {
    return is_one_of(keyword, " g o usemtl mtllib usemap maplib ");
}

static bool starts_with_naming(const char *text) {
    char keyword[8] = "";
    text += strspn(text, blanks);
    const size_t length = strcspn(text, blanks);
    return length < sizeof keyword && is_naming(memcpy(keyword, text, length));
}

/* Web pages and word processors leave no-break spaces, and joined files a byte order mark. */
static void blank_out_marks(char *text) {
    static const char *const marks[] = {"\xc2\xa0", "\xef\xbb\xbf"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        for (char *at = strstr(text, marks[i]); at; at = strstr(at, marks[i]))
            memset(at, ' ', strlen(marks[i]));
}

/* The sign is a letter within a name, as in Material_#25, and in Microsoft's 1.#QNAN. */
static bool starts_comment(const char *text, size_t at, bool is_name) {
    const bool starts_word = !at || strchr(blanks, text[at - 1]);
    return text[at] == '#' &&
           (starts_word ||
            !(is_name || (text[at - 1] == '.' && isupper((unsigned char)text[at + 1]))));
}

/* Drops the comment from the line that starts at `first`. True if a backslash continues it. A name
 * may end in one, so those never go on. */
static bool trim_line(obj_statement *statement, size_t first) {
    APPEND(statement->text, '\0');
    char *text = statement->text.items;
    blank_out_marks(text + first);
    const bool is_name = !first && starts_with_naming(text);
    size_t end = first;
    while (text[end] && !starts_comment(text, end, is_name))
        end++;
    while (end > first && strchr(blanks, text[end - 1]))
        end--;
    statement->text.count = end;
    const bool continues = !is_name && end > first && text[end - 1] == '\\';
    if (continues)
        text[end - 1] = ' ';
    return continues;
}

static void split_words(obj_statement *statement) {
    APPEND(statement->text, '\0');
    char *rest = NULL;
    for (char *word = strtok_r(statement->text.items, blanks, &rest); word;
         word = strtok_r(NULL, blanks, &rest))
        APPEND(statement->words, word);
}

bool looks_like_geometry(const obj_statement *statement) {
    for (size_t i = 0; i < statement->words.count; i++) {
        const char *at = statement->words.items[i];
        while (*at && !isalnum((unsigned char)*at))
            at++;
        char letters[4] = "";
        for (size_t k = 0; k + 1 < sizeof letters && isalpha((unsigned char)at[k]); k++)
            letters[k] = (char)tolower((unsigned char)at[k]);
        if (*at)
            return !*letters || is_one_of(letters, " v vt f fo ");
    }
    return false;
}

bool hides_statement(const obj_statement *statement, size_t word) {
    char *const *words = statement->words.items;
    const size_t length = strlen(words[word]), number = strspn(words[word], "0123456789.+-/e");
    return length - number <= 2 && is_one_of(words[word] + number, " v vt f ") &&
           word + 2 < statement->words.count && strchr("0123456789.+-", *words[word + 1]) &&
           !is_naming(words[0]);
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
