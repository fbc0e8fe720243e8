/* Image files, through OpenImageIO. Values are taken as stored, with no colour conversion. */
#ifndef CLUSTESS_TOOLS_IMAGE_FILE_H
#define CLUSTESS_TOOLS_IMAGE_FILE_H

#include "complaint.h"

/* Reads the first 1 or 3 channels that are not alpha. A file's only channel fills all three, and
 * any other that it lacks is 0. Release the texels with free(), unless it fails. */
bool read_image(const char *path, uint32_t channels, clustess_image *image, clustess_error *error);

/* `format` is a file extension, and the rows have no gaps. A failure of `file` shows in ferror().
 */
bool write_image(FILE *file, const char *format, const clustess_image *image,
                 clustess_error *error);

#endif
