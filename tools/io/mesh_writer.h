/* OBJ and PLY files, with the attributes that a mesh has. A failure shows in ferror(). */
#ifndef CLUSTESS_TOOLS_MESH_WRITER_H
#define CLUSTESS_TOOLS_MESH_WRITER_H

#include "host_cage.h"
#include "triangle_mesh.h"

#include <stdio.h>

void write_obj(FILE *file, const triangle_mesh *mesh, const name_list *material_names);
void write_ply(FILE *file, const triangle_mesh *mesh);

#endif
