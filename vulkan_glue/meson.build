vulkan_prefix = get_option('vulkan_prefix')
vulkan_include_flags = vulkan_prefix == '' ? [] : ['-isystem' + vulkan_prefix / 'include']
vulkan_headers = declare_dependency(compile_args: vulkan_include_flags)
glslang = find_program(vulkan_prefix == '' ? 'glslangValidator' : vulkan_prefix / 'bin/glslangValidator',
                       required: get_option('vulkan'))
has_vulkan = glslang.found() and cc.has_header_symbol(
  'vulkan/vulkan_core.h', 'VK_NV_cluster_acceleration_structure', dependencies: vulkan_headers,
  required: get_option('vulkan'))
if not has_vulkan
  subdir_done()
endif

# Writes a shader's words as C numbers, to include in an array.
compile_glsl = [glslang, '--quiet', '--target-env', 'vulkan1.2', '-x', '--depfile', '@DEPFILE@',
                '-I' + meson.project_source_root() / 'include', '@INPUT@', '-o', '@OUTPUT@']
shader_words = [custom_target(input: 'passes.comp', output: 'passes.words', depfile: 'passes.d',
                              command: compile_glsl)]

libclustess_vk = library(
  'clustess_vk',
  'buffer.c', 'cluster_path.c', 'device.c', 'frame.c', 'khr_path.c', 'khr_pool.c', 'khr_sizes.c',
  'memory_plan.c', 'passes.c', 'slots.c', 'templates.c', shader_words,
  c_args: '-DVK_NO_PROTOTYPES',
  include_directories: 'include',
  dependencies: [clustess_dep, vulkan_headers, libm],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)
install_headers('include/clustess/vk.h', subdir: 'clustess')

clustess_vk_dep = declare_dependency(link_with: libclustess_vk, include_directories: 'include',
                                     dependencies: [clustess_dep, vulkan_headers])
meson.override_dependency('clustess_vk', clustess_vk_dep)
