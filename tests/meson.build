cmocka = dependency('cmocka', include_type: 'system', required: wants_tests)
if not cmocka.found() or not wants_tests.require(has_tools, error_message: 'they need the tools').allowed()
  subdir_done()
endif

# The benchmark checks its output as the tests do.
checks = declare_dependency(
  link_with: static_library(
    'checks',
    'support/check_positions.c', 'support/check_records.c', 'support/check_watertight.c',
    'support/oracle.cpp', 'support/shapes.c', 'support/tangles.c', 'support/workloads.c',
    # The oracle is only calls to OpenSubdiv, whose templates are slow to compile with a sanitizer.
    cpp_args: '-fno-sanitize=all',
    dependencies: [tool_support, opensubdiv],
  ),
  include_directories: 'support',
  dependencies: tool_support,
)
test_kernels = []
if has_cuda
  test_kernels = custom_target(
    input: 'support/kernels.cu', output: 'kernels.o', depfile: 'kernels.d', command: compile_cuda)
endif
cuda_arguments = has_cuda ? '-DCLUSTESS_HAS_CUDA' : []
test_support = static_library(
  'test_support', 'support/limit_frame.c', 'support/rig.c', 'support/testing.c',
  'support/whole_run.c', test_kernels,
  c_args: cuda_arguments,
  dependencies: [checks, cmocka])

both = ['cpu', 'cuda']
# The slowest come first.
programs = {
  'flight': both,
  'uniform_rates': both,
  'cameras': both,
  'visibility': both,
  'properties': both,
  'allocation': both,
  'untidy': both,
  'tangles': both,
  'limits': both,
  'rates': both,
  'normals': both,
  'uvs': both,
  'displaced_borders': both,
  'displaced_heights': both,
  'hits': both,
  'packing': both,
  'budget': both,
  'watertight': both,
  'scene': both,
  'streaming': both,
  'map_updates': both,
  'command': both,
  'refusals': both,
  'inactive': both,
  'threads': both,
  'timing': both,
  'import': both,
  'patch_bounds': ['cpu'],
  'demands': ['cpu'],
  'obj': ['cpu'],
}
if has_cuda
  programs += {'graph': ['cuda'], 'cuda_guest': ['cuda']}
endif
# Huge pages spare the tests' large buffers most of their page faults.
test_environment = {'CLUSTESS_COMMAND': command.full_path(), 'GLIBC_TUNABLES': 'glibc.malloc.hugetlb=1'}
priority = programs.keys().length()
foreach name, backends : programs
  program = executable('test_' + name, 'test_@0@.c'.format(name),
                       name == 'allocation' ? 'support/failing_new.cpp' : [], link_with: test_support,
                       include_directories: internal_headers,
                       c_args: cuda_arguments,
                       dependencies: [checks, cmocka, stb, tinyexr, threads, cuda_runtime])
  foreach backend : backends
    test(name, program, args: backend, suite: name == 'flight' ? [backend, 'long'] : backend,
         workdir: meson.project_source_root(),
         env: test_environment, depends: command, priority: priority, timeout: 900)
  endforeach
  priority = priority - 1
endforeach

subdir('vulkan')
subdir('install')
