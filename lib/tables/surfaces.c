/* Each thread writes the surfaces of one chunk of the patches into a draft of its own. Plans are
 * then chosen, the drafts are copied to their places, and the patches that are left get rings. */
#include "surfaces.h"

#include "base/failure.h"
#include "kernel/layout/lattice.h"
#include "loop_leaf.h"
#include "plans.h"
#include "poles.h"
#include "unplanned.h"

enum {
    USUAL_SURFACE_WORDS = 32, /* enough for each patch that most drafts never have to grow */
    UNPLANNED_WORDS = sizeof(unplanned_surface) / sizeof(uint32_t)
};

typedef struct draft {
    word_array words; /* of the surfaces in turn. For a plan they have the number of a wish. */
    plan_wishes wishes;
    size_t sizes[KIND_COUNT]; /* in words, once it is known which wishes are granted */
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
    plan_wishes wishes; /* of all drafts */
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
    own->sizes[entry->kind] += words_of_spline(entry->kind);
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

static bool draft_planned(const gatherer *gather, uint32_t corner, draft *own,
                          surface_entry *entry) {
    const size_t padded = round_up(gather->vertices.count, 4);
    uint32_t *words = add_words(gather, own, SURFACE_POINTS + padded);
    if (!words || !ct_wish_for_plan(gather, corner, &own->wishes, &words[SURFACE_PLAN]))
        return false;
    entry->kind = KIND_IRREGULAR;
    entry->type = (uint8_t)type_of_plan(&gather->shape);
    words[SURFACE_BLOCK_COUNT] = (uint32_t)(padded / 4);
    words[SURFACE_TYPE] = entry->type;
    for (size_t i = 0; i < padded; i++)
        words[SURFACE_POINTS + i] = gather->vertices.items[i < gather->vertices.count ? i : 0];
    return true;
}

static bool draft_patch(const surface_builder *self, gatherer *gather, uint32_t index, draft *own) {
    const uint32_t corner = self->origins->items[index].corner;
    surface_entry *entry = &self->entries[index];
    spline_form form;
    if (!ct_gather_face(gather, corner))
        return false;
    if (!has_given_up(gather) && ct_find_spline_form(&gather->shape, &form))
        return draft_spline(gather, &form, own, entry);
    self->tables->traits.items[index] |= self->uvs ? 0 : ct_find_poles(self->topology, corner);
    if (!serves_frames(self->tables->holdings.store) || !ct_is_wide(&gather->shape))
        return draft_planned(gather, corner, own, entry);
    *entry = (surface_entry){.kind = KIND_UNPLANNED, .type = CLUSTESS_PATCH_IRREGULAR};
    own->sizes[KIND_UNPLANNED] += UNPLANNED_WORDS;
    self->tables->traits.items[index] |= self->uvs ? 0 : PATCH_IS_WIDE;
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
    if (serves_frames(self->tables->holdings.store))
        gather.most_points = 4 * MAX_CONTROL_BLOCKS;
    for (uint32_t i = first; own.is_whole && i < end; i++)
        own.is_whole = draft_patch(self, &gather, i, &own);
    ct_release_gatherer(&gather);
    self->drafts[chunk] = own;
}

/* Until the plans are chosen, each draft's wishes hold their numbers among the merged ones. */
static bool merge_wishes(surface_builder *self) {
    const clustess_allocator *allocator = &self->workers->allocator;
    for (draft *own = self->drafts; own < self->drafts + self->workers->chunks; own++) {
        if (!own->is_whole)
            return false;
        for (size_t i = 0; i < own->wishes.list.count; i++)
            if (!ct_merge_wish(allocator, &own->wishes, i, &self->wishes,
                               &own->wishes.list.items[i].plan))
                return false;
        ct_key_map_release(allocator, &own->wishes.numbers);
        own->wishes.numbers = (key_map){0};
    }
    return true;
}

static uint32_t array_of_kind(const surface_builder *self, uint32_t kind) {
    return self->uvs ? (uint32_t)UV_SURFACES : kind;
}

/* Makes room for every draft. */
static bool place_drafts(surface_builder *self) {
    size_t ends[SURFACE_ARRAYS];
    for (int i = 0; i < SURFACE_ARRAYS; i++)
        ends[i] = self->tables->surfaces[i].count;
    for (draft *own = self->drafts; own < self->drafts + self->workers->chunks; own++) {
        for (size_t i = 0; i < own->wishes.list.count; i++) {
            plan_wish *wish = &own->wishes.list.items[i];
            wish->plan = self->wishes.list.items[wish->plan].plan;
            if (wish->plan == NO_INDEX)
                own->sizes[KIND_UNPLANNED] += (size_t)wish->patch_count * UNPLANNED_WORDS;
            else
                own->sizes[KIND_IRREGULAR] +=
                    (size_t)wish->patch_count * (SURFACE_POINTS + wish->points);
        }
        memcpy(own->starts, ends, sizeof ends);
        for (uint32_t kind = 0; kind < KIND_COUNT; kind++)
            ends[array_of_kind(self, kind)] += own->sizes[kind];
    }
    for (int i = 0; i < SURFACE_ARRAYS; i++) {
        word_array *surfaces = &self->tables->surfaces[i];
        if (!ARRAY_RESERVE(&self->workers->allocator, *surfaces, ends[i] - surfaces->count))
            return false;
        surfaces->count = ends[i];
    }
    return true;
}

static uint8_t traits_of_plan(const surface_builder *self, uint32_t index) {
    const plan_record *plan = &self->tables->holdings.plans.items[index]->plan;
    if (plan->polynomial_rows)
        return 0;
    if (self->uvs)
        return PATCH_HAS_PLANNED_UVS;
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
        size_t count = entry->kind == KIND_UNPLANNED ? 0 : words_of_spline(entry->kind);
        if (entry->kind == KIND_IRREGULAR) {
            count = SURFACE_POINTS + (size_t)4 * words[SURFACE_BLOCK_COUNT];
            words[SURFACE_PLAN] = own.wishes.list.items[words[SURFACE_PLAN]].plan;
            if (words[SURFACE_PLAN] == NO_INDEX)
                entry->kind = KIND_UNPLANNED;
            else
                self->tables->traits.items[i] |= traits_of_plan(self, words[SURFACE_PLAN]);
        }
        const uint32_t array = array_of_kind(self, entry->kind);
        entry->position = (uint32_t)own.starts[array];
        if (entry->kind != KIND_UNPLANNED)
            memcpy(self->tables->surfaces[array].items + own.starts[array], words,
                   count * sizeof *words);
        own.starts[array] += entry->kind == KIND_UNPLANNED ? UNPLANNED_WORDS : count;
        words += count;
    }
}

static bool describe_unplanned(const surface_builder *self, gatherer *gather, fan_list *fans) {
    host_tables *tables = self->tables;
    fan_lister lister = {.gather = gather};
    bool ok = true;
    for (size_t i = 0; ok && i < self->origins->count; i++) {
        if (self->entries[i].kind != KIND_UNPLANNED)
            continue;
        unplanned_surface surface;
        ok = (lister.list ||
              ct_start_lister(&lister, gather, fans, &tables->book, &tables->costs)) &&
             ct_describe_unplanned(&lister, self->origins->items[i].corner, &surface);
        if (ok)
            memcpy(tables->surfaces[array_of_kind(self, KIND_UNPLANNED)].items +
                       self->entries[i].position,
                   &surface, sizeof surface);
        tables->traits.items[i] |= self->uvs ? PATCH_HAS_UNPLANNED_UVS : 0;
    }
    ct_release_lister(&lister);
    return ok;
}

/* Up to where the drafts are of no more use. */
static clustess_status place_surfaces(surface_builder *self, gatherer *gather,
                                      clustess_error *error) {
    host_tables *tables = self->tables;
    if (!ct_start_gatherer(gather, &self->workers->allocator, self->topology, self->uvs))
        return NO_MEMORY(error, "the mesh's tables");
    if (!serves_frames(tables->holdings.store))
        TRY(ct_check_plan_cost(gather, self->origins, error));
    ct_run_tasks(self->workers, draft_chunk, self, self->workers->chunks);
    if (!merge_wishes(self))
        return NO_MEMORY(error, "the mesh's tables");
    TRY(ct_grant_wishes(&tables->holdings, gather, &self->wishes, self->origins->count,
                        &tables->costs, error));
    if (!place_drafts(self))
        return NO_MEMORY(error, "the mesh's tables");
    ct_run_tasks(self->workers, copy_chunk, self, self->workers->chunks);
    return CLUSTESS_OK;
}

clustess_status ct_find_surfaces(const build_threads *workers, const cage_topology *topology,
                                 const uv_channel *uvs, const patch_list *origins,
                                 host_tables *tables, surface_entry *entries, fan_list *fans,
                                 clustess_error *error) {
    surface_builder self = {.workers = workers,
                            .topology = topology,
                            .uvs = uvs,
                            .origins = origins,
                            .tables = tables,
                            .entries = entries};
    gatherer gather;
    clustess_status status = place_surfaces(&self, &gather, error);
    ct_release_wishes(&workers->allocator, &self.wishes);
    for (draft *own = self.drafts; own < self.drafts + workers->chunks; own++) {
        ct_release(&workers->allocator, own->words.items);
        ct_release_wishes(&workers->allocator, &own->wishes);
    }
    if (status == CLUSTESS_OK && !describe_unplanned(&self, &gather, fans))
        status = NO_MEMORY(error, "the mesh's tables");
    ct_release_gatherer(&gather);
    /* Kernels count a ring's floats, and its sources, in 31 bits. */
    if (status == CLUSTESS_OK &&
        (fans->point_count > INT32_MAX / 3 || fans->sources.count > INT32_MAX))
        return FAIL(
            error, CLUSTESS_UNSUPPORTED,
            "the mesh's patches that have no plan would pass their limit of 8 GiB of rings");
    return status;
}
