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
    'host_cage.c', 'host_frame.c', 'key_ids.c', 'list.c', 'map_reader.c', 'obj_reader.c',
    'obj_tags.c', 'obj_words.c', 'progress.c', 'stopwatch.c', 'tracer.c', 'triangle_mesh.c',
    c_args: '-DEMBREE_MAJOR=@0@'.format(embree_major),
    dependencies: [clustess_dep, embree, openmp, stb, tinyexr, libm],
  ),
  include_directories: '.',
  dependencies: [clustess_dep, libm],
)

command = executable(
  'clustess',
  'main.c', 'output_file.c', 'preview.c', 'request.c', 'stage.c',
  dependencies: [tool_support, stb, openmp],
  install: true,
)
