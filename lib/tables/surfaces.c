/* Each thread writes the surfaces of one chunk of the patches into a draft of its own. Plans are
 * then built in the order of the patches, and the drafts are copied to their places. */
#include "surfaces.h"

#include "base/failure.h"
#include "gather.h"
#include "kernel/layout/lattice.h"
#include "loop_leaf.h"
#include "plan_cost.h"
#include "plan_samples.h"

/* Enough for each patch that most drafts never have to grow. */
enum {
    USUAL_SURFACE_WORDS = 32
};

/* A neighbourhood that needs a plan. */
typedef struct drafted_plan {
    uint32_t corner;    /* of the first patch that has it */
    uint32_t index;     /* in the mesh's plans, once they are built */
    size_t points;      /* in whole blocks */
    size_t patch_count; /* in the chunk */
} drafted_plan;

typedef struct draft {
    word_array words; /* of the surfaces in turn. Plans are numbered within the chunk. */
    ARRAY(drafted_plan) plans;
    key_map plan_numbers;
    word_array key;
    size_t spline_words[2];
    size_t starts[SURFACE_ARRAYS];
    bool is_whole;
} draft;

typedef struct surface_builder {
    const build_threads *workers;
    const cage_topology *topology;
    const uv_channel *uvs;
    const patch_list *origins;
    host_tables *tables;
    surface_entry *entries;
    draft drafts[MAX_CHUNKS];
} surface_builder;

static size_t words_of_spline(uint32_t kind) {
    return SURFACE_SHARPNESS + (kind == KIND_CREASED ? 4 : 0);
}

/* NULL when memory runs out. */
static uint32_t *add_words(const gatherer *gather, draft *own, size_t count) {
    return ARRAY_EXTEND(gather->allocator, own->words, count)
               ? own->words.items + own->words.count - count
               : NULL;
}

static bool draft_spline(const gatherer *gather, const spline_form *form, draft *own,
                         surface_entry *entry) {
    bool is_creased = false;
    for (int side = 0; side < 4; side++)
        is_creased = is_creased || form->sharpnesses[side] > 0;
    entry->kind = is_creased ? KIND_CREASED : KIND_PLAIN;
    entry->type = is_creased ? CLUSTESS_PATCH_CREASED : CLUSTESS_PATCH_PLAIN;
    own->spline_words[entry->kind] += words_of_spline(entry->kind);
    uint32_t *words = add_words(gather, own, words_of_spline(entry->kind));
    if (!words)
        return false;
    for (int i = 0; i < 16; i++)
        words[i] = gather->vertices.items[form->points[i]];
    if (is_creased)
        memcpy(words + SURFACE_SHARPNESS, form->sharpnesses, sizeof form->sharpnesses);
    return true;
}

/* Even regular Loop triangles have plans. */
static clustess_patch_type type_of_plan(const neighbourhood *shape) {
    if (!(shape->flags & RULES_LOOP) || !ct_is_regular_triangle(shape))
        return CLUSTESS_PATCH_IRREGULAR;
    const fan *fans = shape->fans.items;
    return fans[0].is_closed && fans[1].is_closed && fans[2].is_closed ? CLUSTESS_PATCH_PLAIN
                                                                       : CLUSTESS_PATCH_CREASED;
}

static bool number_plan(const gatherer *gather, uint32_t corner, draft *own, uint32_t *number) {
    if (!ct_neighbourhood_key(gather->allocator, &gather->shape, 0, &own->key))
        return false;
    *number = (uint32_t)own->plans.count;
    return ct_key_map_find(&own->plan_numbers, own->key.items, ARRAY_BYTES(own->key), number) ||
           (ct_key_map_add(gather->allocator, &own->plan_numbers, own->key.items,
                           ARRAY_BYTES(own->key), *number) &&
            ARRAY_PUSH(gather->allocator, own->plans, (drafted_plan){.corner = corner}));
}

static bool draft_planned(const gatherer *gather, uint32_t corner, draft *own,
                          surface_entry *entry) {
    const size_t padded = round_up(gather->vertices.count, 4);
    uint32_t *words = add_words(gather, own, SURFACE_POINTS + padded);
    if (!words || !number_plan(gather, corner, own, &words[SURFACE_PLAN]))
        return false;
    own->plans.items[words[SURFACE_PLAN]].points = padded;
    own->plans.items[words[SURFACE_PLAN]].patch_count++;
    entry->kind = KIND_IRREGULAR;
    entry->type = (uint8_t)type_of_plan(&gather->shape);
    words[SURFACE_BLOCK_COUNT] = (uint32_t)(padded / 4);
    words[SURFACE_TYPE] = entry->type;
    for (size_t i = 0; i < padded; i++)
        words[SURFACE_POINTS + i] = gather->vertices.items[i < gather->vertices.count ? i : 0];
    return true;
}

static void draft_chunk(void *data, uint32_t chunk) {
    surface_builder *self = data;
    draft own = {0}; /* on the stack, so that threads share no cache line */
    gatherer gather;
    const uint32_t first = start_of_chunk(self->workers, chunk, self->origins->count),
                   end = start_of_chunk(self->workers, chunk + 1, self->origins->count);
    own.is_whole =
        ct_start_gatherer(&gather, &self->workers->allocator, self->topology, self->uvs) &&
        ARRAY_RESERVE(gather.allocator, own.words, (size_t)USUAL_SURFACE_WORDS * (end - first));
    for (uint32_t i = first; own.is_whole && i < end; i++) {
        const uint32_t corner = self->origins->items[i].corner;
        spline_form form;
        own.is_whole = ct_gather_face(&gather, corner) &&
                       (ct_find_spline_form(&gather.shape, &form)
                            ? draft_spline(&gather, &form, &own, &self->entries[i])
                            : draft_planned(&gather, corner, &own, &self->entries[i]));
    }
    ct_release_gatherer(&gather);
    self->drafts[chunk] = own;
}

static uint32_t kind_of_plan(const surface_builder *self, uint32_t index) {
    return is_wide_plan(&self->tables->plans.plans.items[index]) ? KIND_WIDE : KIND_IRREGULAR;
}

static uint32_t array_of_kind(const surface_builder *self, uint32_t kind) {
    return self->uvs ? (uint32_t)UV_SURFACES : kind;
}

/* Builds the plans, which decide what is wide, and makes room for every draft. */
static bool place_drafts(surface_builder *self, gatherer *gather) {
    size_t ends[SURFACE_ARRAYS];
    for (int i = 0; i < SURFACE_ARRAYS; i++)
        ends[i] = self->tables->surfaces[i].count;
    for (draft *own = self->drafts; own < self->drafts + self->workers->chunks; own++) {
        if (!own->is_whole)
            return false;
        memcpy(own->starts, ends, sizeof ends);
        for (uint32_t kind = KIND_PLAIN; kind <= KIND_CREASED; kind++)
            ends[array_of_kind(self, kind)] += own->spline_words[kind];
        for (size_t i = 0; i < own->plans.count; i++) {
            drafted_plan *wanted = &own->plans.items[i];
            if (!ct_gather_face(gather, wanted->corner) ||
                !ct_find_plan(&self->tables->plans, &gather->shape, &wanted->index))
                return false;
            ends[array_of_kind(self, kind_of_plan(self, wanted->index))] +=
                wanted->patch_count * (SURFACE_POINTS + wanted->points);
        }
    }
    for (int i = 0; i < SURFACE_ARRAYS; i++) {
        word_array *surfaces = &self->tables->surfaces[i];
        if (!ARRAY_RESERVE(gather->allocator, *surfaces, ends[i] - surfaces->count))
            return false;
        surfaces->count = ends[i];
    }
    return true;
}

/* Only the positions of quads have lattices. */
static bool add_lattices(const surface_builder *self, const clustess_allocator *allocator) {
    plan_library *library = &self->tables->plans;
    if (self->uvs || (self->topology->flags & RULES_LOOP) || !library->plans.count)
        return true;
    drafted_plan *totals = ct_allocate(allocator, library->plans.count, sizeof *totals);
    bool ok = totals;
    for (const draft *own = self->drafts; ok && own < self->drafts + self->workers->chunks; own++) {
        for (size_t i = 0; i < own->plans.count; i++) {
            const drafted_plan *wanted = &own->plans.items[i];
            totals[wanted->index].points = wanted->points;
            totals[wanted->index].patch_count += wanted->patch_count;
        }
    }
    for (size_t i = 0; ok && i < library->plans.count; i++)
        ok = ct_add_lattice(&library->trees, &library->plans.items[i], totals[i].points,
                            totals[i].patch_count);
    ct_release(allocator, totals);
    return ok;
}

static uint8_t traits_of_plan(const surface_builder *self, uint32_t index) {
    const plan_record *plan = &self->tables->plans.plans.items[index];
    if (plan->polynomial_rows)
        return 0;
    if (self->uvs)
        return PATCH_HAS_PLANNED_UVS | (is_wide_plan(plan) ? PATCH_HAS_WIDE_UVS : 0);
    return PATCH_IS_PLANNED | (plan->lattice_lines ? PATCH_HAS_LATTICE : 0) |
           (plan->lattice_lines == LARGE_LATTICE_LINES ? PATCH_HAS_LARGE_LATTICE : 0);
}

static void copy_chunk(void *data, uint32_t chunk) {
    const surface_builder *self = data;
    draft own = self->drafts[chunk];
    uint32_t *words = own.words.items;
    const uint32_t end = start_of_chunk(self->workers, chunk + 1, self->origins->count);
    for (uint32_t i = start_of_chunk(self->workers, chunk, self->origins->count); i < end; i++) {
        surface_entry *entry = &self->entries[i];
        size_t count = words_of_spline(entry->kind);
        if (entry->kind == KIND_IRREGULAR) {
            words[SURFACE_PLAN] = own.plans.items[words[SURFACE_PLAN]].index;
            entry->kind = (uint8_t)kind_of_plan(self, words[SURFACE_PLAN]);
            self->tables->traits.items[i] |= traits_of_plan(self, words[SURFACE_PLAN]);
            count = SURFACE_POINTS + (size_t)4 * words[SURFACE_BLOCK_COUNT];
        }
        const uint32_t array = array_of_kind(self, entry->kind);
        entry->position = (uint32_t)own.starts[array];
        memcpy(self->tables->surfaces[array].items + own.starts[array], words,
               count * sizeof *words);
        own.starts[array] += count;
        words += count;
    }
}

static clustess_status build_surfaces(surface_builder *self, gatherer *gather,
                                      clustess_error *error) {
    if (!ct_start_gatherer(gather, &self->workers->allocator, self->topology, self->uvs))
        return NO_MEMORY(error, "the mesh's tables");
    TRY(ct_check_plan_cost(gather, self->origins, error));
    ct_run_tasks(self->workers, draft_chunk, self, self->workers->chunks);
    if (!place_drafts(self, gather) || !add_lattices(self, gather->allocator))
        return NO_MEMORY(error, "the mesh's tables");
    ct_run_tasks(self->workers, copy_chunk, self, self->workers->chunks);
    return CLUSTESS_OK;
}

clustess_status ct_find_surfaces(const build_threads *workers, const cage_topology *topology,
                                 const uv_channel *uvs, const patch_list *origins,
                                 host_tables *tables, surface_entry *entries,
                                 clustess_error *error) {
    surface_builder self = {.workers = workers,
                            .topology = topology,
                            .uvs = uvs,
                            .origins = origins,
                            .tables = tables,
                            .entries = entries};
    gatherer gather;
    const clustess_status status = build_surfaces(&self, &gather, error);
    ct_release_gatherer(&gather);
    for (draft *own = self.drafts; own < self.drafts + workers->chunks; own++) {
        ct_release(&workers->allocator, own->words.items);
        ct_release(&workers->allocator, own->plans.items);
        ct_release(&workers->allocator, own->key.items);
        ct_key_map_release(&workers->allocator, &own->plan_numbers);
    }
    return status;
}
