/* One tessellation of a frame, as an indexed mesh in host memory. */
#include "output.h"
#include "welding.h"

#define LEFT_OUT UINT32_MAX

/* One of the frame's per-vertex spans, and where the mesh wants it. */
typedef struct attribute {
    const void *in_frame;
    float **in_mesh;
    size_t bytes;
    const welded_channel *channel;
} attribute;

/* Its copies of the frame start at the tessellation's range. In a kept frame, that is made to span
 * all its tiles and vertices, and those of others between them. */
typedef struct extraction {
    clustess_context *context;
    void *stream;
    clustess_range range;
    uint32_t *ids;
    clustess_cluster *clusters, *pooled_clusters;
    clustess_tile *tiles;
    vec3 *values; /* each attribute in turn, and the positions first */
    patch_links *links, *normal_links;
    welding welding;
    attribute attributes[MAX_WELDED_CHANNELS + 1];
    uint32_t attribute_count;
    clustess_plain_mesh mesh;
} extraction;

static clustess_status download(const extraction *self, void *copy, const void *buffer,
                                size_t first, size_t count, size_t size, clustess_error *error) {
    if (!copy)
        return NO_MEMORY(error, "a plain mesh");
    return clustess_buffer_download(self->context, copy, (const char *)buffer + first * size,
                                    count * size, self->stream, error);
}

/* Allocates `copy`, which must be released after a failure too. */
#define DOWNLOAD(self, copy, buffer, first, count, error)                                          \
    download(self, (copy) = ct_allocate(host_allocator((self)->context), count, sizeof *(copy)),   \
             buffer, first, count, sizeof *(copy), error)

static bool lies_within(uint64_t first, uint64_t count, uint64_t start, uint64_t size) {
    return first >= start && first + count <= start + size;
}

static clustess_status refuse_stale_frame(uint32_t id, clustess_error *error) {
    return INVALID(error, "the output holds no frame of tessellation %u as it is committed", id);
}

static bool suits_mesh(const extraction *self, const clustess_mesh *mesh, uint32_t id) {
    const clustess_range *range = &self->range;
    uint64_t triangles = 0;
    for (const clustess_cluster *at = self->clusters; at < self->clusters + range->cluster_count;
         at++) {
        const uint64_t tiles = at->tile_count;
        triangles += tiles * clustess_tile_triangles(at->tile_width, at->tile_height);
        if (at->tessellation != id ||
            !lies_within(at->first_tile, tiles, range->first_tile, range->tile_count) ||
            !lies_within(at->first_vertex,
                         tiles * clustess_tile_vertices(at->tile_width, at->tile_height),
                         range->first_vertex, range->vertex_count))
            return false;
        const clustess_tile *first = self->tiles + (at->first_tile - range->first_tile);
        for (const clustess_tile *tile = first; tile < first + tiles; tile++)
            if (tile->patch >= mesh->tables.patch_count ||
                tile->face != mesh->host_patches[tile->patch].face)
                return false;
    }
    return triangles == range->triangle_count;
}

typedef struct interval {
    uint32_t first, end;
} interval;

static interval widened(interval known, uint32_t first, uint32_t count, bool is_empty) {
    return (interval){is_empty ? first : min_u32(known.first, first),
                      max_u32(known.end, first + count)};
}

static clustess_status gather_kept_clusters(extraction *self, const frame_memory *frame,
                                            uint32_t id, clustess_error *error) {
    clustess_range *range = &self->range;
    TRY(DOWNLOAD(self, self->ids, frame->output.cluster_ids, range->first_cluster,
                 range->cluster_count, error));
    interval ids = {0, 0}, tiles = ids, vertices = ids;
    for (uint32_t i = 0; i < range->cluster_count; i++) {
        if (self->ids[i] >= frame->input.limits.clusters)
            return refuse_stale_frame(id, error);
        ids = widened(ids, self->ids[i], 1, i == 0);
    }
    TRY(DOWNLOAD(self, self->pooled_clusters, frame->output.clusters, ids.first,
                 ids.end - ids.first, error));
    self->clusters =
        ct_allocate(host_allocator(self->context), range->cluster_count, sizeof *self->clusters);
    if (!self->clusters)
        return NO_MEMORY(error, "a plain mesh");
    for (uint32_t i = 0; i < range->cluster_count; i++) {
        const clustess_cluster own = self->clusters[i] =
            self->pooled_clusters[self->ids[i] - ids.first];
        tiles = widened(tiles, own.first_tile, own.tile_count, i == 0);
        vertices = widened(vertices, own.first_vertex, own.vertex_count, i == 0);
    }
    range->first_tile = tiles.first;
    range->tile_count = tiles.end - tiles.first;
    range->first_vertex = vertices.first;
    range->vertex_count = vertices.end - vertices.first;
    return CLUSTESS_OK;
}

static clustess_status download_frame(extraction *self, const frame_memory *frame,
                                      const clustess_mesh *mesh, uint32_t id,
                                      clustess_error *error) {
    const frame_output *output = &frame->output;
    const clustess_amounts *room = &frame->input.limits;
    clustess_range *range = &self->range;
    TRY(download(self, range, output->ranges, id, 1, sizeof *range, error));
    if (!lies_within(range->first_cluster, range->cluster_count, 0, room->clusters))
        return refuse_stale_frame(id, error);
    if (output->changes)
        TRY(gather_kept_clusters(self, frame, id, error));
    else
        TRY(DOWNLOAD(self, self->clusters, output->clusters, range->first_cluster,
                     range->cluster_count, error));
    if (!lies_within(range->first_tile, range->tile_count, 0, room->tiles) ||
        !lies_within(range->first_vertex, range->vertex_count, 0, room->vertices))
        return refuse_stale_frame(id, error);
    TRY(DOWNLOAD(self, self->tiles, output->tiles, range->first_tile, range->tile_count, error));
    if (!suits_mesh(self, mesh, id))
        return refuse_stale_frame(id, error);
    const mesh_tables *tables = &mesh->tables;
    TRY(DOWNLOAD(self, self->links, tables->links, 0, tables->patch_count, error));
    if (output->normals)
        TRY(DOWNLOAD(self, self->normal_links, tables->normal_links, 0, tables->patch_count,
                     error));
    return DOWNLOAD(self, self->values, output->vertices, range->first_vertex, range->vertex_count,
                    error);
}

/* `seams` is NULL for an attribute that has those of the positions. */
static void add_attribute(extraction *self, const void *in_frame, float **in_mesh, size_t floats,
                          const welded_channel *seams) {
    if (!in_frame)
        return;
    welded_channel *channel = &self->welding.channels[seams ? self->welding.channel_count++ : 0];
    if (seams)
        *channel = *seams;
    self->attributes[self->attribute_count++] =
        (attribute){in_frame, in_mesh, floats * sizeof(float), channel};
}

static void list_attributes(extraction *self, const frame_output *output,
                            const clustess_mesh *mesh) {
    clustess_plain_mesh *made = &self->mesh;
    add_attribute(self, output->vertices, &made->vertices, 3,
                  &(welded_channel){.links = self->links});
    add_attribute(self, output->previous_vertices, &made->previous_vertices, 3, NULL);
    add_attribute(self, output->normals, &made->normals, 3,
                  &(welded_channel){.links = self->normal_links});
    for (uint32_t set = 0; set < CLUSTESS_MAX_UV_SETS; set++)
        add_attribute(self, output->uvs[set], &made->uvs[set], 2,
                      &(welded_channel){.uv_corners = set < mesh->uv_set_count
                                                          ? mesh->uv_sets[set].corners
                                                          : NULL});
}

static bool weld_cluster(extraction *self, const clustess_cluster *cluster) {
    const uint32_t width = cluster->tile_width, height = cluster->tile_height;
    const clustess_tile *tiles = self->tiles + (cluster->first_tile - self->range.first_tile);
    uint32_t vertex = cluster->first_vertex - self->range.first_vertex;
    for (const clustess_tile *tile = tiles; tile < tiles + cluster->tile_count; tile++)
        for (uint32_t y = 0; y <= (height ? height : width); y++)
            for (uint32_t x = height ? 0 : y; x <= width; x++, vertex++)
                if (isnan(self->values[vertex].x))
                    self->welding.welded[vertex] = LEFT_OUT;
                else if (!ct_weld_vertex(&self->welding, cluster, tile, x, y, vertex))
                    return false;
    return true;
}

static bool weld_clusters(extraction *self) {
    welding *state = &self->welding;
    state->welded = ct_allocate(state->allocator, self->range.vertex_count, sizeof(uint32_t));
    bool has_room = state->welded;
    for (uint32_t i = 0; has_room && i < self->range.cluster_count; i++)
        has_room = weld_cluster(self, &self->clusters[i]);
    self->mesh.vertex_count = (uint32_t)state->channels->sources.count;
    return has_room;
}

/* All arrays are one block, which starts with the vertices. Each has a spare word, for Embree. */
static bool allocate_arrays(extraction *self) {
    clustess_plain_mesh *mesh = &self->mesh;
    const size_t vertices = mesh->vertex_count, word = sizeof(uint32_t),
                 triangles = self->range.triangle_count;
    size_t total = 0, offsets[MAX_WELDED_CHANNELS + 1];
    for (uint32_t i = 0; i < self->attribute_count; i++)
        offsets[i] = append_to_block(&total, vertices * self->attributes[i].bytes + word);
    const size_t first_copies = append_to_block(&total, (vertices + 1) * word),
                 indices = append_to_block(&total, (3 * triangles + 1) * word),
                 materials = append_to_block(&total, (triangles + 1) * word),
                 faces = append_to_block(&total, (triangles + 1) * word),
                 frame_vertices = append_to_block(&total, (3 * triangles + 1) * word);
    char *block = ct_allocate(self->welding.allocator, total, 1);
    if (!block)
        return false;
    for (uint32_t i = 0; i < self->attribute_count; i++)
        *self->attributes[i].in_mesh = (float *)(block + offsets[i]);
    mesh->first_copies = (uint32_t *)(block + first_copies);
    mesh->indices = (uint32_t *)(block + indices);
    mesh->materials = (uint32_t *)(block + materials);
    mesh->faces = (uint32_t *)(block + faces);
    mesh->frame_vertices = (uint32_t *)(block + frame_vertices);
    return true;
}

static clustess_status gather_vertices(extraction *self, clustess_error *error) {
    clustess_plain_mesh *mesh = &self->mesh;
    for (uint32_t i = 0; i < self->attribute_count; i++) {
        const attribute own = self->attributes[i];
        if (i > 0)
            TRY(download(self, self->values, own.in_frame, self->range.first_vertex,
                         self->range.vertex_count, own.bytes, error));
        for (size_t vertex = 0; vertex < own.channel->sources.count; vertex++)
            memcpy((char *)*own.in_mesh + vertex * own.bytes,
                   (char *)self->values + own.channel->sources.items[vertex] * own.bytes,
                   own.bytes);
    }
    const welded_channel *positions = self->welding.channels;
    for (size_t vertex = 0; vertex < positions->sources.count; vertex++)
        mesh->first_copies[vertex] = self->welding.welded[positions->sources.items[vertex]];
    return CLUSTESS_OK;
}

static bool is_proper(const clustess_plain_mesh *mesh, const uint32_t corners[3]) {
    if (corners[0] == LEFT_OUT || corners[1] == LEFT_OUT || corners[2] == LEFT_OUT)
        return false;
    const uint32_t a = mesh->first_copies[corners[0]], b = mesh->first_copies[corners[1]],
                   c = mesh->first_copies[corners[2]];
    return a != b && b != c && c != a;
}

static void add_triangles(extraction *self, const clustess_cluster *cluster) {
    clustess_plain_mesh *mesh = &self->mesh;
    const uint32_t width = cluster->tile_width, height = cluster->tile_height,
                   in_tile = clustess_tile_triangles(width, height);
    const uint32_t *welded =
        self->welding.welded + (cluster->first_vertex - self->range.first_vertex);
    const clustess_tile *tiles = self->tiles + (cluster->first_tile - self->range.first_tile);
    for (uint32_t i = 0; i < cluster->tile_count * in_tile; i++) {
        uint32_t *corners = mesh->indices + (size_t)3 * mesh->triangle_count;
        clustess_triangle_corners(width, height, i, corners);
        for (size_t k = 0; k < 3; k++) {
            mesh->frame_vertices[(size_t)3 * mesh->triangle_count + k] =
                cluster->first_vertex + corners[k];
            corners[k] = welded[corners[k]];
        }
        mesh->materials[mesh->triangle_count] = cluster->material;
        mesh->faces[mesh->triangle_count] = tiles[i / in_tile].face;
        mesh->triangle_count += is_proper(mesh, corners);
    }
}

static clustess_status extract(extraction *self, const frame_memory *frame,
                               const clustess_mesh *mesh, uint32_t id, clustess_error *error) {
    TRY(download_frame(self, frame, mesh, id, error));
    list_attributes(self, &frame->output, mesh);
    if (!weld_clusters(self) || !allocate_arrays(self))
        return NO_MEMORY(error, "a plain mesh");
    TRY(gather_vertices(self, error));
    for (uint32_t i = 0; i < self->range.cluster_count; i++)
        add_triangles(self, &self->clusters[i]);
    return CLUSTESS_OK;
}

clustess_status clustess_plain_mesh_create(const clustess_scene *scene,
                                           const clustess_output *output, uint32_t tessellation,
                                           clustess_plain_mesh *mesh, void *stream,
                                           clustess_error *error) {
    frame_memory frame;
    TRY(ct_frame_with_output(scene, output, stream, &frame, error));
    const clustess_mesh *source = ct_committed_mesh(scene, tessellation);
    if (!source)
        return INVALID(error, "the last commit has no tessellation %u", tessellation);
    const clustess_allocator *allocator = host_allocator(scene->context);
    extraction self = {.context = scene->context,
                       .stream = stream,
                       .welding = {.allocator = allocator, .patches = source->host_patches},
                       .mesh = clustess_plain_mesh_defaults()};
    clustess_status status = extract(&self, &frame, source, tessellation, error);
    if (status == CLUSTESS_OK)
        status = ct_write_struct(mesh, &self.mesh, "mesh", error);
    if (status != CLUSTESS_OK)
        ct_release(allocator, self.mesh.vertices);
    void *const copies[] = {self.ids,          self.pooled_clusters, self.clusters,
                            self.tiles,        self.values,          self.links,
                            self.normal_links, self.welding.welded};
    for (size_t i = 0; i < sizeof copies / sizeof *copies; i++)
        ct_release(allocator, copies[i]);
    ct_release_welding(&self.welding);
    return status;
}

void clustess_plain_mesh_destroy(clustess_context *context, clustess_plain_mesh *mesh) {
    if (!context || !mesh)
        return;
    ct_release(host_allocator(context), mesh->vertices);
    const clustess_plain_mesh empty = clustess_plain_mesh_defaults();
    (void)ct_write_struct(mesh, &empty, "mesh", NULL);
}
