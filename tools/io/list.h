/* Memory for the command, the tests and the benchmark, which all end when it runs out. */
#ifndef CLUSTESS_TOOLS_LIST_H
#define CLUSTESS_TOOLS_LIST_H

#include <stddef.h>

/* Never NULL. Release the result with free(). */
void *allocate_zeroed(size_t count, size_t size);
void *resized(void *items, size_t count, size_t size);
void *with_room_for_one_more(void *items, size_t count, size_t size);

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count;                                                                              \
    }

#define APPEND(list, ...)                                                                          \
    do {                                                                                           \
        (list).items = with_room_for_one_more((list).items, (list).count, sizeof *(list).items);   \
        (list).items[(list).count] = (__VA_ARGS__);                                                \
        (list).count++;                                                                            \
    } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
