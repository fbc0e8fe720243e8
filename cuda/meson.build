# nvcc runs as a plain command, so that any host compiler and sanitizer setting can link its objects.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
cuda_objects = []
cuda_runtime = []
cuda_link_words = []
has_cuda = false
if not nvcc.found()
  subdir_done()
endif

OLDEST_ARCHITECTURE = 75
known = run_command(nvcc, '--list-gpu-arch', check: true).stdout().split()
gpu_code = []
newest = 0
architectures = get_option('gpu_architectures')
if architectures == ['native']
  architectures = run_command(
    'sh', '-c', 'nvidia-smi --query-gpu=compute_cap --format=csv,noheader | tr -d . | grep -x "[0-9]*" | sort -nu',
    check: false).stdout().split()
endif
foreach wanted : architectures
  nearest = 0
  foreach name : known
    number = name.split('_')[1].to_int()
    if number >= OLDEST_ARCHITECTURE and number <= wanted.to_int() and number > nearest
      nearest = number
    endif
  endforeach
  if nearest == wanted.to_int()
    gpu_code += '-gencode=arch=compute_@0@,code=sm_@0@'.format(wanted)
  elif nearest > 0
    gpu_code += '-gencode=arch=compute_@0@,code=compute_@0@'.format(nearest)
    warning('This nvcc does not know sm_@0@, so that GPU gets the PTX of sm_@1@'.format(wanted, nearest))
  else
    warning('The kernels need sm_@0@ or later, so sm_@1@ gets only the CPU back end'.format(
      OLDEST_ARCHITECTURE, wanted))
  endif
  newest = nearest > newest ? nearest : newest
endforeach
has_cuda = get_option('cuda').require(newest > 0, error_message: 'no GPU that was named can run it').allowed()
if not has_cuda
  subdir_done()
endif
# Later GPUs compile this when the library loads.
gpu_code += '-gencode=arch=compute_@0@,code=compute_@0@'.format(newest)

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
  '-std=c++17', '-O3', '-lineinfo', '--fmad=false', gpu_code,
  '-I' + meson.project_source_root() / 'include', '-I' + meson.project_source_root() / 'lib',
  '-Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra,-Wconversion',
]
if get_option('werror')
  nvcc_arguments += ['-Werror=all-warnings', '-Xcompiler=-Werror']
endif

compile_cuda = [nvcc, nvcc_arguments, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@']
foreach name : ['allocate', 'backend', 'begin', 'cells', 'clock', 'count', 'deactivate', 'driver_context', 'emit',
                'fill_coarse', 'fill_evaluated', 'fill_irregular', 'fill_spline', 'fill_unplanned', 'grow_cells',
                'keep', 'map_level', 'measure', 'memory', 'passes', 'primvars', 'records', 'reduce_depth', 'rings',
                'scan', 'sharing', 'stitch', 'store']
  cuda_objects += custom_target(input: name + '.cu', output: name + '.o', depfile: name + '.d',
                                command: compile_cuda)
endforeach
