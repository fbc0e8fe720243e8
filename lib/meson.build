library_arguments = []
if has_cuda
  library_arguments += '-DCLUSTESS_HAS_CUDA'
endif

cpu_passes = files('cpu/copy_borders.c', 'cpu/fill_coarse.c', 'cpu/fill_evaluated.c', 'cpu/fill_irregular.c',
                   'cpu/fill_spline.c', 'cpu/fill_unplanned.c', 'cpu/keep.c', 'cpu/layout.c', 'cpu/measure.c',
                   'cpu/passes.c', 'cpu/probe_cells.c', 'cpu/rings.c')
avx2_objects = []
if host_machine.cpu_family() == 'x86_64'
  library_arguments += '-DCLUSTESS_HAS_AVX2'
  avx2_objects = static_library(
    'cpu_avx2', cpu_passes,
    # Loops with a choice of values are vectorised only if no operation counts as trapping.
    c_args: ['-mavx2', '-mfma', '-fno-trapping-math', '-DCLUSTESS_AVX2_VARIANT'],
    include_directories: internal_headers,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endif

library_parts = static_library(
  'clustess_parts',
  'base/allocator_turns.c', 'base/failure.c', 'base/host_memory.c', 'base/key_map.c', 'base/thread_pool.c',
  'tables/borders.c', 'tables/build_tables.c', 'tables/build_threads.c', 'tables/cage_check.c',
  'tables/cage_mending.c', 'tables/cage_warnings.c', 'tables/corner_limit.c', 'tables/fan_rules.c', 'tables/gather.c',
  'tables/hit_tables.c', 'tables/loop_leaf.c', 'tables/neighbourhood.c', 'tables/osd_adapter.cpp',
  'tables/patch_order.c', 'tables/plan_choice.c', 'tables/plan_cost.c', 'tables/plan_store.c',
  'tables/plan_weights.c', 'tables/plans.c', 'tables/poles.c', 'tables/quadtree.c', 'tables/ring_fans.c',
  'tables/seams.c', 'tables/subdivide.c', 'tables/supports.c', 'tables/surfaces.c', 'tables/table_block.c',
  'tables/filter_fits.c', 'tables/polygon_normals.c', 'tables/triangulate.c', 'tables/unplanned.c',
  'backend/schedule.c',
  'cpu/backend.c', cpu_passes,
  'api/budget.c', 'api/commit.c', 'api/context.c', 'api/depth_pyramid.c', 'api/dicing.c',
  'api/displacements.c', 'api/history.c', 'api/map.c', 'api/mesh.c', 'api/move_vertices.c', 'api/output.c',
  'api/plain_mesh.c', 'api/primvars.c', 'api/scene.c', 'api/sharing.c', 'api/tessellate.c', 'api/timing.c',
  'api/topologies.c', 'api/view.c', 'api/welding.c',
  cuda_objects,
  objects: avx2_objects,
  c_args: library_arguments,
  include_directories: internal_headers,
  dependencies: [opensubdiv, threads, libm, cuda_runtime],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)

libclustess = library(
  'clustess',
  link_whole: library_parts,
  link_language: 'cpp',
  dependencies: [opensubdiv, threads, libm, cuda_runtime],
  link_args: cc.get_supported_link_arguments('-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'),
  link_depends: 'exports.map',
  version: meson.project_version(),
  install: true,
)
install_subdir('../include/clustess', install_dir: get_option('includedir'))

clustess_dep = declare_dependency(link_with: libclustess, include_directories: public_headers)
meson.override_dependency('clustess', clustess_dep)
