#!/usr/bin/env bash
# Builds outside programs and the Python package, from a release archive and from a Git URL.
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

[[ -x $build/venv/bin/pip ]] || exit 0
cd "$work"
"$build/venv/bin/pip" install -q --disable-pip-version-check --no-deps --target site "git+file://$work/origin" \
    --config-settings=setup-args=-Dbuildtype=plain --config-settings=setup-args=-Dcuda=disabled
export PYTHONPATH=$work/site
for page in "$source/README.md" "$source/docs/python.md"; do
    for ((number = 1; number <= $(grep -c '^```python$' "$page"); number++)); do
        code_block "$page" python $number >shown.py
        printed=$(cd "$source" && "$build/venv/bin/python" "$work/shown.py")
        [[ $printed ]] && grep -qF "It prints \`$printed\`" "$page" || fail "${page##*/} does not promise \"$printed\""
    done
done
[[ $(site/bin/clustess-usd "$source/examples/mitsuba/yard.usda" --rate 2 -o yard.usd) == '56 triangles'* ]] ||
    fail "clustess-usd did not bake the example"
passed "pip installs the package and its command from a Git URL, and the manual's Python runs"
