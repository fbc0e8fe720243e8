if not has_path_tracer
  test('vulkan', find_program('sh'), suite: 'vulkan', args: ['-c', '@0@; @1@'.format(
    'echo "[  SKIPPED ] The build found no Vulkan 1.4.307 headers, loader or glslang"',
    'test -z "$CLUSTESS_NEEDS_VULKAN" && exit 77')])
  subdir_done()
endif

decode_words = custom_target(input: 'decode.comp', output: 'decode.words', depfile: 'decode.d',
                             command: compile_glsl)
rig_dependencies = [checks, cmocka, renderer_dep, cuda_runtime]
rig = static_library('vulkan_rig', 'vulkan_rig.c', dependencies: rig_dependencies)
stand_in = declare_dependency(link_whole: static_library(
  'stand_in', 'cluster_builds.c', 'device_memory.c', 'stand_in.c', dependencies: rig_dependencies))
vulkan_programs = {
  'pictures': [],
  'glue': declare_dependency(sources: decode_words),
  'clusters': stand_in,
  'glue_allocation': stand_in,
  'glue_memory': stand_in,
}
vulkan_environment.set('CLUSTESS_PATH_TRACER', path_tracer.full_path())
foreach name, own_parts : vulkan_programs
  program = executable('test_' + name, 'test_@0@.c'.format(name), link_with: [rig, test_support],
                       c_args: denoiser_arguments,
                       dependencies: [own_parts, rig_dependencies])
  foreach backend : both
    test('@0@ on @1@'.format(name, backend), program, args: backend,
         suite: backend == 'cpu' ? 'vulkan' : 'cuda', workdir: meson.project_source_root(),
         env: vulkan_environment, depends: path_tracer, timeout: 900)
  endforeach
endforeach
