#include "move_vertices.h"

enum {
    CLUSTERS_PER_TASK = 16
};

typedef struct vertex_move {
    const frame_output *output;
    clustess_vertex_mover *move;
    void *user;
    uint32_t cluster_count;
} vertex_move;

#define FROM_VERTEX(array, first) ((array) ? (void *)((array) + (first)) : NULL)

static void move_clusters(void *data, uint32_t task) {
    const vertex_move *self = data;
    const frame_output *output = self->output;
    for (uint32_t i = task * CLUSTERS_PER_TASK;
         i < min_u32((task + 1) * CLUSTERS_PER_TASK, self->cluster_count); i++) {
        const clustess_cluster *cluster =
            &output->clusters[output->changes ? output->changed_clusters[i] : i];
        const uint32_t first = cluster->first_vertex;
        clustess_vertex_batch batch = {sizeof batch,
                                       cluster,
                                       FROM_VERTEX(output->vertices, first),
                                       FROM_VERTEX(output->previous_vertices, first),
                                       FROM_VERTEX(output->normals, first),
                                       FROM_VERTEX(output->faces, first),
                                       {NULL}};
        for (uint32_t set = 0; set < CLUSTESS_MAX_UV_SETS; set++)
            batch.uvs[set] = FROM_VERTEX(output->uvs[set], first);
        self->move(self->user, &batch);
    }
}

void ct_move_vertices(task_runner threads, const frame_memory *frame, clustess_vertex_mover *move,
                      void *user) {
    const frame_state *state = frame->scratch.state;
    /* A commit empties the queues, and leaves no last frame. */
    uint32_t jobs = 0;
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        jobs |= state->counters.job_counts[queue];
    if (!jobs)
        return;
    const clustess_changes *changes = frame->output.changes;
    vertex_move self = {&frame->output, move, user,
                        changes ? changes->new_clusters + changes->moved_clusters
                                : (uint32_t)state->search.used.clusters};
    if (self.cluster_count)
        threads.parallel_for(threads.user, move_clusters, &self,
                             divide_up(self.cluster_count, CLUSTERS_PER_TASK));
}
