# What the installation tests share. Their arguments are the source and build folders.
set -euo pipefail
source=$1 build=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
strict=(-Wall -Wextra -Wconversion -pedantic -Werror)

fail() {
    echo "[  ERROR   ] $*"
    exit 1
}

passed() {
    echo "[       OK ] $*"
}

# Copies the working tree to a new folder, so that changes count before they are committed.
copy_source() {
    if ! git -C "$source" ls-files --error-unmatch meson.build >/dev/null 2>&1; then
        echo "[  SKIPPED ] The source is not a Git checkout"
        exit 77
    fi
    mkdir "$1"
    git -C "$source" ls-files -z --cached --others --exclude-standard |
        tar -C "$source" --null --ignore-failed-read -T - -c | tar -C "$1" -x
}

# Prints a page's Nth block of code in a language.
code_block() {
    awk -v language="$2" -v wanted="$3" \
        '/^```/ { inside = $0 == "```" language && ++seen == wanted; next } inside' "$1"
}

# A page follows each program with: It prints `...`.
promised_output() {
    sed -n 's/^It prints `\([^`]*\)`.*/\1/p' "$1" | sed -n "$2p"
}

expect_output() {
    local printed
    printed=$("$2")
    [[ $1 && $printed == "$1" ]] || fail "$2 printed \"$printed\", and not \"$1\""
}

# Makes a folder with the README's program and the integration guide's build files, and enters it.
start_project() {
    mkdir "$work/$1" && cd "$work/$1"
    code_block "$source/README.md" c 1 >main.c
    code_block "$source/docs/integration.md" cmake 1 >CMakeLists.txt
    code_block "$source/docs/integration.md" meson 1 >meson.build
    code_block "$source/docs/integration.md" sh 1 >compile.sh
}

expect_readme_output() {
    expect_output "$(promised_output "$source/README.md" 1)" "$1"
}

# Installs a build away from its prefix, and sets prefix and libraries.
install_build() {
    DESTDIR=$work/root meson install -C "$1" --no-rebuild --quiet
    local description
    description=$(find "$work/root" -name clustess.pc)
    libraries=$(dirname "$(dirname "$description")")
    prefix=$work/root$(sed -n 's/^prefix=//p' "$description")
    sed -i "s|^prefix=.*|prefix=$prefix|" "$libraries"/pkgconfig/*.pc
    export PKG_CONFIG_PATH=$libraries/pkgconfig
    export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

builds_with_pkg_config() {
    start_project pkg-config
    sh compile.sh
    expect_readme_output ./pyramid
    passed "a program builds through pkg-config"
}

builds_with_cmake() {
    start_project cmake
    cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
    cmake --build build
    expect_readme_output build/pyramid
    passed "a program builds through CMake"
}
