# Without the option they are only compiled, so that every build keeps them correct.
fuzz_sources = files('dice_anything.c')
foreach name : ['check_records.c', 'check_watertight.c', 'oracle.cpp', 'shapes.c', 'tangles.c']
  fuzz_sources += files('../support' / name)
endforeach
foreach name : ['io/host_cage', 'io/host_frame', 'io/key_ids', 'io/list', 'io/obj_materials',
                'io/obj_reader', 'io/obj_tags', 'io/obj_words', 'io/progress', 'io/triangle_mesh', 'cli/request']
  fuzz_sources += files('../../tools' / name + '.c')
endforeach
fuzz_headers = include_directories('../support', '../../tools')
if not get_option('fuzzers')
  static_library('fuzzers', 'dice_anything.c', 'fuzz_arguments.c', 'fuzz_cage.c', 'fuzz_obj.c',
                 include_directories: [fuzz_headers, public_headers])
  subdir_done()
endif

# The parsers also show the fuzzer what they compare with.
fuzz_support = static_library('fuzz_support', fuzz_sources, include_directories: fuzz_headers,
                              c_args: '-fsanitize=fuzzer-no-link', cpp_args: '-fno-sanitize=all',
                              dependencies: [clustess_dep, opensubdiv])
foreach name : ['arguments', 'cage', 'obj']
  executable('fuzz_' + name, 'fuzz_@0@.c'.format(name), include_directories: fuzz_headers,
             link_with: fuzz_support, link_args: '-fsanitize=fuzzer', link_language: 'cpp',
             dependencies: [clustess_dep, libm])
endforeach
