project('libclustess', 'c', 'cpp',
        version: '0.2.0',
        license: 'MIT',
        meson_version: '>=0.61',
        default_options: ['buildtype=release', 'c_std=c11', 'cpp_std=c++17', 'warning_level=2',
                          'default_library=both'])

fs = import('fs')
cc = meson.get_compiler('c')
cxx = meson.get_compiler('cpp')

# Contraction would let the compiler fuse different operations than nvcc does.
add_project_arguments('-Wconversion', '-Wshadow', '-ffp-contract=off', '-fno-math-errno',
                      language: ['c', 'cpp'])
add_project_arguments('-D_XOPEN_SOURCE=700', language: 'c')

public_headers = include_directories('include')
internal_headers = include_directories('include', 'lib')
libm = cc.find_library('m', required: false)
threads = dependency('threads')
opensubdiv = cxx.find_library('osdCPU', has_headers: 'opensubdiv/far/topologyRefiner.h', required: false)
if not opensubdiv.found()
  error('OpenSubdiv 3.5 or later is not installed. On Debian and Ubuntu, its package is libosd-dev')
endif

# A renderer that builds this as a subproject wants only the libraries.
wants_tools = get_option('tools').disable_auto_if(meson.is_subproject())
wants_tests = get_option('tests').disable_auto_if(meson.is_subproject())

subdir('cuda')
subdir('lib')
subdir('vulkan_glue')
subdir('packaging')
subdir('python')
subdir('tools')
subdir('examples/embree')
subdir('examples/path_tracer')
subdir('tests')
if is_variable('checks')
  subdir('bench')
endif
if is_variable('checks') or get_option('fuzzers')
  subdir('tests/fuzz')
endif
