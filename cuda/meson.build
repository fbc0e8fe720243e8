# nvcc runs as a plain command, so that any host compiler and sanitizer setting can link its objects.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
cuda_objects = []
cuda_runtime = []
if not nvcc.found()
  subdir_done()
endif

cuda_runtime = dependency('cuda', modules: ['cudart_static'], static: true, include_type: 'system')

nvcc_arguments = [
  '-std=c++17', '-O3', '-lineinfo', '--fmad=false',
  '-I' + meson.project_source_root() / 'include', '-I' + meson.project_source_root() / 'lib',
  '-Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra,-Wconversion',
]
if get_option('werror')
  nvcc_arguments += ['-Werror=all-warnings', '-Xcompiler=-Werror']
endif
architectures = get_option('gpu_architectures')
foreach architecture : architectures
  nvcc_arguments += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
endforeach
# Later GPUs compile this when the library loads.
nvcc_arguments += '-gencode=arch=compute_@0@,code=compute_@0@'.format(architectures[-1])

foreach name : ['allocate', 'backend', 'begin', 'count', 'emit', 'fill_irregular', 'fill_spline',
                'fill_wide', 'measure', 'records', 'reduce_depth', 'scan', 'stitch', 'store']
  cuda_objects += custom_target(
    input: name + '.cu', output: name + '.o', depfile: name + '.d',
    command: [nvcc, nvcc_arguments, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
endforeach
