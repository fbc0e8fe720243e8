# Python cannot load a sanitized library.
if get_option('b_sanitize') != 'none' or get_option('default_library') == 'static'
  subdir_done()
endif

shared = get_option('default_library') == 'both' ? libclustess.get_shared_lib() : libclustess
foreach backend : both
  test('python on ' + backend, find_program('run.sh'), suite: backend == 'cpu' ? 'python' : backend, timeout: 300,
       args: [meson.project_source_root(), meson.project_build_root(), shared],
       env: {'CLUSTESS_BACKEND': backend})
endforeach
