# These link plain programs, which a sanitized library would refuse.
if get_option('b_sanitize') != 'none' or get_option('default_library') != 'both'
  subdir_done()
endif

folders = [meson.project_source_root(), meson.project_build_root()]
test('installed', find_program('installed.sh'), suite: 'install', timeout: 300,
     args: [folders, has_vulkan ? [glslang.full_path(), vulkan_include_flags] : []])
test('from source', find_program('from_source.sh'), suite: 'install', timeout: 600, priority: 100, args: folders)
test('tooling', find_program('tooling.sh'), suite: 'install', timeout: 300, args: [folders, has_cuda ? 'cuda' : []])
