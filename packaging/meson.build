# What other build systems need to find the installed libraries.
static_link_words = ['-losdCPU', cuda_link_words, '-lstdc++', '-lm', '-pthread']
is_static = get_option('default_library') == 'static'

pkgconfig = import('pkgconfig')
pkgconfig.generate(
  name: 'clustess',
  description: 'Subdivision cages to watertight clusters of micro-triangles',
  libraries: ['-L${libdir}', '-lclustess', is_static ? static_link_words : []],
  libraries_private: static_link_words,
)
if has_vulkan
  pkgconfig.generate(
    name: 'clustess_vk',
    description: 'Vulkan acceleration structures from the clusters of libclustess',
    libraries: ['-L${libdir}', '-lclustess_vk'],
    requires: 'clustess = ' + meson.project_version(),
  )
endif

cmake_folder = get_option('libdir') / 'cmake/clustess'
cmake_values = {
  'version': meson.project_version(),
  'folder': get_option('prefix') / cmake_folder,
  'headers': get_option('prefix') / get_option('includedir'),
  'kind': is_static ? 'STATIC' : 'SHARED',
  'suffix': is_static ? 'a' : 'so.' + meson.project_version(),
  'link_words': is_static ? ';'.join(static_link_words) : '',
  'has_vulkan': has_vulkan ? 'TRUE' : 'FALSE',
}
foreach name : ['clustess-config.cmake', 'clustess-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values,
                 install_dir: cmake_folder)
endforeach
