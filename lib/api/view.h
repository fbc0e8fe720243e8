/* Cameras: from a clip matrix to the form that rates are measured in. */
#ifndef CLUSTESS_VIEW_H
#define CLUSTESS_VIEW_H

#include "kernel/core/settings.h"

/* Checks the caller's view, and fills all of `settings` but its occluders. Densities are in pixels.
 * `name` is the view's name in errors. */
clustess_status ct_read_view(const void *given, const char *name, clustess_view *view,
                             view_settings *settings, clustess_error *error);

#endif
