#ifndef CLUSTESS_TOOLS_MAP_READER_H
#define CLUSTESS_TOOLS_MAP_READER_H

#include "complaint.h"
#include "list.h"

typedef LIST(clustess_image) image_list;

/* "<UDIM>" in the path stands for all the tiles that exist. `images`
 * starts empty, and must be released after a failure too. */
bool read_map(const char *path, bool is_vector, image_list *images, clustess_error *error);
void release_images(image_list *images);

#endif
