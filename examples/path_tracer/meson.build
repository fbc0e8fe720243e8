vulkan_loader = cc.find_library('vulkan', dirs: vulkan_prefix == '' ? [] : vulkan_prefix / 'lib',
                                required: false)
has_path_tracer = has_vulkan and has_tools and vulkan_loader.found()
if not has_path_tracer
  subdir_done()
endif

# A prefix's driver and layer need its own C++ library. `meson devenv` sets the same.
vulkan_environment = environment()
if vulkan_prefix != ''
  vulkan_environment.prepend('LD_LIBRARY_PATH', vulkan_prefix / 'lib')
  vulkan_environment.append('VK_ADD_DRIVER_FILES', vulkan_prefix / 'share/vulkan/icd.d')
  vulkan_environment.append('VK_ADD_LAYER_PATH', vulkan_prefix / 'share/vulkan/explicit_layer.d')
  meson.add_devenv(vulkan_environment)
endif

shaders = []
foreach name, source : {'generation': ['trace.rgen'], 'miss': ['trace.rmiss'], 'any_hit': ['trace.rahit'],
                        'khr_hit': ['trace.rchit'], 'cluster_hit': ['trace.rchit', '-DUSES_CLUSTERS']}
  shaders += custom_target(input: source[0], output: name + '.words', depfile: name + '.d',
                           command: [compile_glsl, source.get(1, [])])
endforeach

# The tests draw with the same renderer.
renderer_needs = [clustess_vk_dep, tool_support, vulkan_loader]
renderer_dep = declare_dependency(
  link_with: static_library('renderer', 'gpu.c', 'pipeline.c', 'renderer.c', 'top_level.c', shaders,
                            dependencies: renderer_needs),
  include_directories: '.',
  dependencies: renderer_needs,
)
denoiser_prefix = get_option('denoiser_prefix')
denoiser_library = cc.find_library('OpenImageDenoise', dirs: denoiser_prefix == '' ? [] : denoiser_prefix / 'lib',
                                   required: denoiser_prefix != '')
denoiser = declare_dependency(
  dependencies: denoiser_library,
  compile_args: denoiser_prefix == '' ? [] : '-isystem' + denoiser_prefix / 'include',
  # A prefix has its own C++ library.
  link_args: '-Wl,--allow-shlib-undefined')
has_denoiser = denoiser_library.found() and cc.has_header_symbol('OpenImageDenoise/oidn.h', 'oidnSetFilterBool',
                                                                 dependencies: denoiser)
denoiser_arguments = has_denoiser ? '-DHAS_DENOISER' : []
path_tracer = executable('path-tracer', 'denoise.c', 'ground.c', 'main.c', 'world.c', c_args: denoiser_arguments,
                         link_depends: image_module, dependencies: [renderer_dep, has_denoiser ? denoiser : []])
