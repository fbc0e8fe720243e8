executable('clustess-bench', 'main.c', 'timer.c',
           c_args: nvcc.found() ? '-DCLUSTESS_HAS_CUDA' : [],
           dependencies: [checks, cuda_runtime])
