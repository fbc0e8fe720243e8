/* OpenSubdiv's extension of OBJ: `t name integers/floats/strings arguments`, with indices from 0.
 */
#ifndef CLUSTESS_TOOLS_OBJ_TAGS_H
#define CLUSTESS_TOOLS_OBJ_TAGS_H

#include "host_cage.h"
#include "obj_words.h"

bool read_tag(const obj_statement *statement, host_cage *cage, clustess_error *error);

#endif
