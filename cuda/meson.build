# nvcc runs as a plain command, so that any host compiler and sanitizer setting can link its objects.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
cuda_objects = []
cuda_runtime = []
cuda_link_words = []
if not nvcc.found()
  subdir_done()
endif

# Meson's own CUDA dependency would also link the shared runtime, which users may not have.
toolkit = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout()))
toolkit_libraries = fs.is_dir(toolkit / 'lib64') ? toolkit / 'lib64' : toolkit / 'lib'
cuda_link_words = ['-L' + toolkit_libraries, '-lcudart_static', '-ldl', '-lrt']
cuda_runtime = [
  declare_dependency(include_directories: include_directories(toolkit / 'include', is_system: true)),
  cc.find_library('cudart_static', dirs: toolkit_libraries),
  cc.find_library('dl', required: false),
  cc.find_library('rt', required: false),
]

nvcc_arguments = [
  '-std=c++17', '-O3', '-lineinfo', '--fmad=false',
  '-I' + meson.project_source_root() / 'include', '-I' + meson.project_source_root() / 'lib',
  '-Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra,-Wconversion',
]
if get_option('werror')
  nvcc_arguments += ['-Werror=all-warnings', '-Xcompiler=-Werror']
endif
known = run_command(nvcc, '--list-gpu-arch', check: true).stdout().split()
architectures = []
foreach architecture : get_option('gpu_architectures')
  if 'compute_' + architecture in known
    architectures += architecture
    nvcc_arguments += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
  else
    warning('This nvcc cannot compile for sm_' + architecture)
  endif
endforeach
assert(architectures != [], 'gpu_architectures names nothing that this nvcc can compile for')
# Later GPUs compile this when the library loads.
nvcc_arguments += '-gencode=arch=compute_@0@,code=compute_@0@'.format(architectures[-1])

compile_cuda = [nvcc, nvcc_arguments, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@']
foreach name : ['allocate', 'backend', 'begin', 'clock', 'count', 'deactivate', 'emit', 'fill_coarse',
                'fill_evaluated', 'fill_irregular', 'fill_spline', 'frame', 'measure', 'records', 'reduce_depth',
                'scan', 'sharing', 'stitch', 'store']
  cuda_objects += custom_target(input: name + '.cu', output: name + '.o', depfile: name + '.d',
                                command: compile_cuda)
endforeach
