embree_major = 4
embree = cc.find_library('embree4', has_headers: 'embree4/rtcore.h', required: false)
if not embree.found()
  embree_major = 3
  embree = cc.find_library('embree3', has_headers: 'embree3/rtcore.h', required: wants_tools)
endif
openimageio = dependency('OpenImageIO', include_type: 'system', method: 'pkg-config', required: wants_tools)
has_tools = embree.found() and openimageio.found() and not wants_tools.disabled()
if not has_tools
  subdir_done()
endif
openmp = dependency('openmp', language: 'c')

image_module = shared_module('clustess-images', 'io/image_module.cpp', name_prefix: '',
                             include_directories: public_headers, dependencies: openimageio, install: true)

tool_parts = static_library(
  'tool_support',
  'io/host_cage.c', 'io/host_frame.c', 'io/image_file.c', 'io/key_ids.c', 'io/list.c', 'io/map_reader.c',
  'io/obj_materials.c', 'io/obj_reader.c', 'io/obj_tags.c', 'io/obj_words.c', 'io/progress.c',
  'io/triangle_mesh.c', 'cli/stopwatch.c', 'cli/tracer.c',
  c_args: '-DEMBREE_MAJOR=@0@'.format(embree_major),
  dependencies: [clustess_dep, embree, openmp, libm, cc.find_library('dl', required: false)],
)

command = executable(
  'clustess',
  'io/mesh_writer.c', 'io/output_file.c', 'cli/main.c', 'cli/preview.c', 'cli/request.c',
  'cli/requested_scene.c',
  link_with: tool_parts,
  link_depends: image_module,
  dependencies: [clustess_dep, openmp, libm],
  build_rpath: meson.current_build_dir(),
  install: true,
)

# The tests, the example and the benchmark read cages, images and frames as the command does.
tool_support = declare_dependency(
  link_with: tool_parts,
  link_args: '-Wl,-rpath,' + meson.current_build_dir(),
  include_directories: '.',
  dependencies: [clustess_dep, libm],
)
