cmocka = dependency('cmocka', include_type: 'system', required: wants_tests)
if not cmocka.found() or not wants_tests.require(has_tools, error_message: 'they need the tools').allowed()
  subdir_done()
endif

# The benchmark checks its output as the tests do.
checks = declare_dependency(
  link_with: static_library(
    'checks',
    'support/check_changes.c', 'support/check_positions.c', 'support/check_records.c',
    'support/check_watertight.c', 'support/costly_cages.c', 'support/oracle.cpp', 'support/shapes.c', 'support/tangles.c',
    'support/workloads.c',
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
  'kept': both,
  'cameras': both,
  'visibility': both,
  'properties': both,
  'allocation': both,
  'untidy': both,
  'mending': both,
  'tangles': both,
  'unplanned': both,
  'limits': both,
  'rates': both,
  'nested': both,
  'nested_rates': both,
  'normals': both,
  'uvs': both,
  'displaced_borders': both,
  'displaced_heights': both,
  'hits': both,
  'polygons': both,
  'primvars': both,
  'poses': both,
  'fitted_filter': both,
  'packing': both,
  'plain_mesh': both,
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
  'tables': ['cpu'],
  'patch_bounds': ['cpu'],
  'demands': ['cpu'],
  'obj': ['cpu'],
  'images': ['cpu'],
}
if has_cuda
  programs += {'graph': ['cuda'], 'cuda_guest': ['cuda']}
endif
# Huge pages spare the tests' large buffers most of their page faults.
test_environment = {'CLUSTESS_COMMAND': command.full_path(), 'GLIBC_TUNABLES': 'glibc.malloc.hugetlb=1'}
# These run again with no allowance for plans, which leaves small cages none.
also_without_plans = ['nested', 'normals', 'uvs', 'displaced_borders', 'displaced_heights', 'inactive', 'patch_bounds',
                      'poses']
slow_if_sanitized = ['allocation', 'budget', 'cameras', 'command', 'inactive', 'kept', 'limits', 'nested_rates',
                     'properties', 'scene', 'tangles', 'threads', 'uniform_rates', 'watertight']
priority = programs.keys().length()
foreach name, backends : programs
  program = executable('test_' + name, 'test_@0@.c'.format(name),
                       name == 'allocation' ? 'support/failing_new.cpp' : [], link_with: test_support,
                       include_directories: internal_headers,
                       c_args: [cuda_arguments, '-D_DEFAULT_SOURCE'],
                       dependencies: [checks, cmocka, threads, cuda_runtime])
  foreach backend : backends
    suites = [backend] + (name in ['flight', 'unplanned'] ? ['long'] : [])
    test(name, program, args: backend, suite: suites + (name in slow_if_sanitized ? ['slow_if_sanitized'] : []),
         workdir: meson.project_source_root(),
         env: test_environment, depends: command, priority: priority, timeout: 900)
    if name in also_without_plans
      test(name + '_without_plans', program, args: backend, suite: [backend, 'long'],
           workdir: meson.project_source_root(),
           env: test_environment + {'CLUSTESS_NO_PLANS': '1'}, priority: priority, timeout: 900)
    endif
  endforeach
  priority = priority - 1
endforeach

test('embree_example', embree_flight, args: 'examples/cages/top.obj', suite: ['cpu', 'long'],
     workdir: meson.project_source_root())

subdir('vulkan')
subdir('install')
subdir('python')
