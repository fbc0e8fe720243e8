embree_major = 4
embree = cc.find_library('embree4', has_headers: 'embree4/rtcore.h', required: false)
if not embree.found()
  embree_major = 3
  embree = cc.find_library('embree3', has_headers: 'embree3/rtcore.h', required: wants_tools)
endif
stb = dependency('stb', include_type: 'system', required: wants_tools)
tinyexr = cc.find_library('tinyexr', has_headers: 'tinyexr.h', required: wants_tools)
has_tools = embree.found() and stb.found() and tinyexr.found() and not wants_tools.disabled()
if not has_tools
  subdir_done()
endif
openmp = dependency('openmp', language: 'c')

# The tests and the benchmark read cages and frames as the command does.
tool_support = declare_dependency(
  link_with: static_library(
    'tool_support',
    'io/host_cage.c', 'io/host_frame.c', 'io/key_ids.c', 'io/list.c', 'io/map_reader.c',
    'io/obj_materials.c', 'io/obj_reader.c', 'io/obj_tags.c', 'io/obj_words.c', 'io/progress.c',
    'io/triangle_mesh.c', 'cli/stopwatch.c', 'cli/tracer.c',
    c_args: '-DEMBREE_MAJOR=@0@'.format(embree_major),
    dependencies: [clustess_dep, embree, openmp, stb, tinyexr, libm],
  ),
  include_directories: '.',
  dependencies: [clustess_dep, libm],
)

command = executable(
  'clustess',
  'io/output_file.c', 'cli/main.c', 'cli/preview.c', 'cli/request.c', 'cli/requested_scene.c',
  dependencies: [tool_support, stb, openmp],
  install: true,
)
