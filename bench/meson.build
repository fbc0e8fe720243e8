gpu_parts = []
if has_cuda
  foreach name : ['gpu', 'ablation/gathered_points', 'ablation/mixed_types', 'ablation/rolled_loops',
                  'ablation/split_stores', 'ablation/spread_atomics']
    gpu_parts += custom_target(input: name + '.cu', output: '@BASENAME@.o', depfile: '@BASENAME@.d',
                               command: [compile_cuda, '-I' + meson.project_source_root(),
                                         '-I' + meson.project_source_root() / 'tools'])
  endforeach
endif

# The library's own objects, so that the ablations' kernels share its CUDA runtime.
bench = executable(
  'clustess-bench',
  'bfr.cpp', 'check.c', 'main.c', 'measure.c', 'report.c', 'set_up.c', 'subjects.c', 'timer.c', 'trial.c',
  gpu_parts,
  link_whole: library_parts,
  c_args: cuda_arguments,
  dependencies: [checks, cuda_runtime, openmp, opensubdiv, threads],
)
