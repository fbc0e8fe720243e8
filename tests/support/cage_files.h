/* All the cages at hand, as patterns for run_on_files. */
#ifndef CLUSTESS_TESTS_CAGE_FILES_H
#define CLUSTESS_TESTS_CAGE_FILES_H

static const char *const cage_files[] = {"examples/cages/*.obj", "tests/cages/*.obj",
                                         "data/cages/*.obj", "data/osd/*.obj"};

#endif
