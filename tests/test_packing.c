/* Small patches share clusters, and stay close together. */
#include "io/key_ids.h"
#include "rig.h"
#include "workloads.h"

static double area_of(const point *points, size_t count) {
    const point size = size_of_bounds(bounds_of(points, count));
    return 2 * (double)(size.x * size.y + size.y * size.z + size.z * size.x);
}

static void assert_packing(const host_frame *frame, double least_average) {
    double cluster_area = 0, tile_area = 0;
    for (size_t i = 0; i < frame->counts.used.clusters; i++)
        cluster_area += area_of(frame->vertices + frame->clusters[i].first_vertex,
                                frame->clusters[i].vertex_count);
    for (size_t i = 0; i < frame->counts.used.tiles; i++) {
        const tile_grid grid = grid_of_tile(frame, i);
        tile_area += area_of(grid.vertices, grid.vertex_count);
    }
    const double average =
        (double)(frame->counts.used.triangles - frame->counts.collapsed_triangles) /
        (double)frame->counts.used.clusters;
    print_message("%.1f triangles a cluster; boxes have %.2f times the tiles' area\n", average,
                  cluster_area / tile_area);
    ASSERT_AT_LEAST(average, least_average);
    ASSERT_AT_MOST(cluster_area / tile_area, 2);
}

static void assert_packing_at_low_rates(host_cage cage, uint32_t lowest) {
    rig self = open_rig();
    place_cage(&self, &cage);
    for (uint32_t rate = lowest; rate <= 4; rate *= 2) {
        const clustess_dicing dicing = uniform_dicing(rate);
        assert_packing(run_full_frame(&self, &dicing), 100);
    }
    close_rig(&self);
    release_cage(&cage);
}

TEST(a_torus_fills_its_clusters_at_low_rates) {
    host_cage torus = make_torus(100);
    assert_packing_at_low_rates(triangulate_cage(&torus), 2);
    assert_packing_at_low_rates(torus, 1);
}

TEST(a_figure_fills_its_clusters_at_low_rates) {
    require_real_data();
    assert_packing_at_low_rates(load_real_cage("mh_base.obj"), 1);
}

TEST(cars_under_a_camera_fill_their_clusters) {
    require_real_data();
    host_cage car = load_real_cage("osd_car.obj"), cars = repeat_cage(&car, ADAPTIVE_CARS);
    rig self = open_rig();
    place_cage(&self, &cars);
    ASSERT_OK(clustess_scene_commit(self.scene, NULL, &last_error));
    clustess_view view = clustess_view_defaults();
    clustess_dicing dicing = clustess_dicing_defaults();
    dicing.visibility = 0;
    const clustess_camera camera = camera_above(cage_bounds(&cars));
    ASSERT_OK(tune_adaptive_dicing(self.scene, &camera, &view, &dicing, &last_error));
    clustess_budget budget = clustess_budget_defaults();
    budget.limits = measure(&self, &dicing);
    use_budget(&self, &budget);
    ASSERT_BETWEEN(run_frame(&self, &dicing)->counts.used.triangles,
                   0.99 * (double)WORKLOAD_TRIANGLES, 1.01 * (double)WORKLOAD_TRIANGLES);
    assert_packing(&self.frame, 180);
    close_rig(&self);
    release_cage(&car);
    release_cage(&cars);
}

TEST(clusters_mix_patch_types_but_not_materials) {
    host_cage cage = load_top();
    for (uint32_t face = 0; face < cage.materials.count; face++)
        cage.materials.items[face] = face % 3 ? 7 : UINT32_MAX;
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_dicing dicing = uniform_dicing(2);
    const host_frame *frame = run_full_frame(&self, &dicing);
    assert_watertight(&self); /* which checks every tile's material */
    size_t mixed = 0;
    for (size_t i = 1; i < frame->counts.used.tiles; i++)
        mixed += frame->tiles[i].cluster == frame->tiles[i - 1].cluster &&
                 frame->tiles[i].patch_type != frame->tiles[i - 1].patch_type;
    ASSERT_AT_LEAST(mixed, 1);
    close_rig(&self);
    release_cage(&cage);
}

TEST(the_topologies_are_all_the_ways_to_repeat_a_grid) {
    assert_int_equal(clustess_topology_count(), 2055);
    key_ids shapes = {0};
    clustess_topology topology;
    for (uint32_t i = 0; i < 2055; i++) {
        ASSERT_OK(clustess_topology_get(i, &topology, &last_error));
        const uint32_t tiles = topology.tile_count, width = topology.tile_width,
                       height = topology.tile_height;
        assert_int_equal(id_of_key(&shapes, (id_key){{tiles, width, height, 0}}), i);
        assert_int_equal(height == 0, i >= 1849);
        ASSERT_BETWEEN(topology.triangle_count, tiles * width * (height ? 2 * height : width), 256);
        ASSERT_BETWEEN(topology.vertex_count,
                       tiles * ((width + 1) * (height ? 2 * height + 2 : width + 2) >> 1), 256);
        uint32_t corners[3];
        clustess_triangle_corners(width, height, topology.triangle_count - 1, corners);
        assert_int_equal(corners[height ? 1 : 2], topology.vertex_count - 1);
    }
    ASSERT_REFUSED(clustess_topology_get(2055, &topology, &last_error), CLUSTESS_INVALID_ARGUMENT,
                   "2055");
    release_key_ids(&shapes);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_torus_fills_its_clusters_at_low_rates),
        cmocka_unit_test(a_figure_fills_its_clusters_at_low_rates),
        cmocka_unit_test(cars_under_a_camera_fill_their_clusters),
        cmocka_unit_test(clusters_mix_patch_types_but_not_materials),
        cmocka_unit_test(the_topologies_are_all_the_ways_to_repeat_a_grid),
    };
    return cmocka_run_group_tests_name("packing", tests, NULL, NULL);
}
