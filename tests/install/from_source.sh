#!/usr/bin/env bash
# Builds outside programs from a release archive and from a Git URL, with the CPU back end alone.
. "$(dirname "$0")/common.sh"
copy_source origin
git -C origin init -q
git -C origin add .
git -C origin -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
    commit -qm 'The working tree'

quick=(--buildtype=plain -Dcuda=disabled -Dvulkan=disabled -Dtools=disabled -Dtests=disabled)
meson setup origin/build origin "${quick[@]}" >/dev/null
meson dist -C origin/build --no-tests --formats gztar
tar -xf origin/build/meson-dist/libclustess-*.tar.gz
meson setup released libclustess-*/ "${quick[@]}" -Ddefault_library=static >/dev/null
ninja -C released --quiet
(
    install_build released
    builds_with_pkg_config
    builds_with_cmake
)
passed "a release archive builds and installs"

start_project subproject
mkdir subprojects
code_block "$source/docs/integration.md" ini 1 | sed "s|^url = .*|url = file://$work/origin|" \
    >subprojects/clustess.wrap
meson setup build --buildtype=plain --force-fallback-for=clustess -Dclustess:cuda=disabled >/dev/null
ninja -C build --quiet
expect_readme_output build/pyramid
passed "a program builds with the library as a Meson subproject"
