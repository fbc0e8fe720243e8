/* One line on standard error that says what the command is doing. */
#ifndef CLUSTESS_TOOLS_PROGRESS_H
#define CLUSTESS_TOOLS_PROGRESS_H

#include <stddef.h>

/* Until this is called, or if standard error is no terminal, the others do nothing. */
void start_progress(void);
/* With a `total` of 0 it shows no percentage. One thread at a time may call it. */
void show_progress(const char *activity, size_t done, size_t total);
/* Before anything else is printed. */
void clear_progress(void);

#endif
