#!/usr/bin/env bash
# Uses an installation of this build as an outside program would. A third argument names glslang,
# and any others are the compiler's for Vulkan's headers.
. "$(dirname "$0")/common.sh"
glslang=${3:-} vulkan_flags=("${@:4}")
install_build "$build"

exports=$(nm -D --defined-only -j "$libraries"/libclustess*.so | grep -v '^$\|:$')
grep -q '^clustess_scene_tessellate$' <<<"$exports" || fail "the exports were not found"
! grep -v '^clustess_' <<<"$exports" || fail "those exports lack the prefix"
[[ $(objdump -p "$libraries/libclustess.so") == *SONAME*libclustess.so.[0-9]* ]] || fail "no soname"
passed "the libraries are versioned, and export only clustess_*"

for header in "$prefix"/include/clustess/*.h; do
    for dialect in 'cc -xc -std=c99' 'c++ -xc++ -std=c++11'; do
        echo "#include <clustess/${header##*/}>" |
            $dialect "${strict[@]}" "${vulkan_flags[@]}" -I"$prefix/include" -fsyntax-only -
    done
done
passed "each header compiles alone, as C99 and as C++"

"$prefix/bin/clustess" tessellate "$source/tests/cages/triangle_beside_quad.obj" --rate 2 --json |
    grep -q '"faces": 2' || fail "the command did not tessellate"
"$prefix/bin/clustess" render "$source/tests/cages/triangle_beside_quad.obj" --size 8x8 -o picture.png >/dev/null
[[ $(head -c 4 picture.png | tail -c 3) == PNG ]] || fail "the command did not write a picture"
passed "the command runs, and finds its image module"

start_project version
version=$(pkg-config --modversion clustess)
cat >main.c <<END
#include <clustess/clustess.h>
#include <stdio.h>
#if CLUSTESS_VERSION != CLUSTESS_MAKE_VERSION(${version//./,}) || \\
    CLUSTESS_VERSION <= CLUSTESS_MAKE_VERSION(0, 1, 999)
#error
#endif
int main(void) { return printf("%s %s", CLUSTESS_VERSION_STRING, clustess_version()) < 0; }
END
sh compile.sh
expect_output "$version $version" ./pyramid
passed "the version macros, the library and the package agree"

builds_with_pkg_config
builds_with_cmake

start_project static
flags=$(pkg-config --cflags --static --libs clustess)
cc main.c ${flags/-lclustess/-l:libclustess.a} -o pyramid
[[ $(ldd pyramid) != *libclustess* ]] || fail "the shared library was linked"
expect_readme_output ./pyramid
passed "a program links the static library"

if [[ $glslang ]]; then
    "$glslang" --quiet --target-env vulkan1.2 -I"$prefix/include" "$source/tests/vulkan/decode.comp"
    start_project vulkan
    echo '#include <clustess/vk.h>
int main(void) { return clustess_vk_create(NULL, NULL, NULL) != CLUSTESS_INVALID_ARGUMENT; }' >main.c
    cc main.c "${vulkan_flags[@]}" $(pkg-config --cflags --libs clustess_vk) -o glue
    ./glue
    sed -i 's/clustess::clustess/clustess::vk/' CMakeLists.txt
    cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_C_FLAGS="${vulkan_flags[*]}" >/dev/null
    cmake --build build
    build/pyramid
    passed "shaders and programs build against the Vulkan glue"
fi

for page in "$source/README.md" "$source"/docs/*.md; do
    for ((number = 1; number <= $(grep -c '^```c$' "$page"); number++)); do
        code_block "$page" c $number >shown.c
        cc -std=c99 "${strict[@]}" shown.c $(pkg-config --cflags --libs clustess) -o shown
        expect_output "$(promised_output "$page" $number)" ./shown
        passed "program $number of ${page##*/} prints what the page says"
    done
done

for name in $exports; do
    grep -q "\`$name\`" "$source/docs/api.md" || fail "docs/api.md lacks $name"
done
for name in $(grep -ohE '\b(clustess|CLUSTESS)_\w+' "$source/README.md" "$source"/docs/*.md | sort -u); do
    grep -rqw "$name" "$source"/{include,vulkan_glue,tools/dev,tests/test_kept.c} || fail "the manual names $name"
done
passed "the reference has every function, and the manual names nothing that is gone"
