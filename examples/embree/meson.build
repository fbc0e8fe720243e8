if has_tools
  embree_flight = executable('embree-flight', 'cluster_scene.c', 'main.c',
                             c_args: '-DEMBREE_MAJOR=@0@'.format(embree_major), dependencies: [tool_support, embree])
endif
