#!/usr/bin/env bash
# The project's own tools, on a tree and on machines that they must not take for granted. A third
# argument says that the build has CUDA.
. "$(dirname "$0")/common.sh"
copy_source tree

# Takes a file, a line to add to it, and words of the complaint.
expect_bad_include() {
    echo "$2" >>"tree/$1"
    ! tree/tools/check_includes tree >report && grep -q "^$1:.*$3" report || fail "$1 got away with $2"
    sed -i '$d' "tree/$1"
}
tree/tools/check_includes tree
expect_bad_include cuda/passes.cu '#include "api/context.h"' 'may not include'
expect_bad_include lib/cpu/passes.c '#include "cuda/kernels.cuh"' 'may not include'
expect_bad_include lib/kernel/eval/spline.h '#include <kernel/fill/coarse.h>' 'may not include'
expect_bad_include tools/cli/main.c '#include "base/failure.h"' 'may not include'
expect_bad_include tools/io/list.c '#include "cli/request.h"' 'may not include'
expect_bad_include lib/api/mesh.c '#include "../base/failure.h"' 'not named by its folder'
expect_bad_include lib/api/mesh.c '#include <opensubdiv/version.h>' 'only lib/tables'
passed "includes that run the wrong way are caught"

[[ ${3:-} ]] || exit 0

# Takes the compute capability that nvidia-smi is to report.
configure_for() {
    mkdir -p bin
    printf '#!/bin/sh\necho %s\n' "$1" >bin/nvidia-smi
    chmod +x bin/nvidia-smi
    rm -rf tree/build
    PATH=$PWD/bin:$PATH CLUSTESS_GPU_ARCHITECTURES='' tree/tools/dev configure >report
}
configure_for 6.1
grep -q 'sm_61 gets only the CPU back end' report && ! grep -q CLUSTESS_HAS_CUDA tree/build/build.ninja ||
    fail "an old GPU did not get the CPU back end"
configure_for 99.0
grep -q 'does not know sm_990' report && grep -q 'code=compute_' tree/build/build.ninja ||
    fail "a future GPU did not get PTX"
passed "a GPU that nvcc does not know gets the CPU back end or PTX"

# Takes what a stand-in for the driver answers when it is started, and a test's exit status.
expect_status_with_driver() {
    local status=0
    echo "int cuInit(unsigned flags) { return $1; }" | cc -shared -fPIC -xc - -o bin/libcuda.so.1
    LD_LIBRARY_PATH=$PWD/bin "$build/tests/test_timing" cuda >report || status=$?
    ((status == $2)) || fail "a test ended with $status where the driver gave $1"
}
expect_status_with_driver 100 77
expect_status_with_driver 999 1
passed "no GPU skips a test, and one that does not start fails it"
