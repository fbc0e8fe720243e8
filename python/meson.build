if not get_option('python')
  subdir_done()
endif

# The package loads the library with ctypes, so it needs no Python headers.
python = import('python').find_installation(pure: false)
install_subdir('clustess', install_dir: python.get_install_dir(), install_tag: 'python-runtime',
               exclude_directories: ['__pycache__', 'usd/__pycache__'])
# A wheel holds no links, so this copy has no version in its name.
custom_target(input: libclustess, output: 'libclustess.so', command: ['cp', '@INPUT@', '@OUTPUT@'],
              install: true, install_dir: python.get_install_dir() / 'clustess', install_tag: 'python-runtime')
