#include "progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static bool is_wanted;
static const char *shown_activity;
static size_t shown_percent;

void start_progress(void) {
    is_wanted = isatty(STDERR_FILENO);
}

void show_progress(const char *activity, size_t done, size_t total) {
    const size_t percent = is_wanted && total ? 100 * done / total : 0;
    if (!is_wanted || (activity == shown_activity && percent == shown_percent))
        return;
    shown_activity = activity;
    shown_percent = percent;
    (void)fprintf(stderr, total ? "\r\033[K%s: %zu%%" : "\r\033[K%s", activity, percent);
}

void clear_progress(void) {
    if (shown_activity)
        (void)fputs("\r\033[K", stderr);
    shown_activity = NULL;
}
