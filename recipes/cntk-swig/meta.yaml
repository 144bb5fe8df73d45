{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}

package:
  name: cntk-swig
  version: "3.0.10"

source:
  - url: "{{ source_cache }}/{{ catalog.sources.swig.file }}"
    sha256: {{ catalog.sources.swig.sha256 }}
    folder: swig

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
  script:
    - root=$PREFIX/lib/cntk/build/swig
    - install -D -t "$root/bin" "$RECIPE_DIR/swig"
    - install -D -t "$root/libexec" swig/bin/swig
    - patchelf --set-rpath '$ORIGIN/../../../..' "$root/libexec/swig"
    - cp -r swig/share "$root"

requirements:
  build:
    - patchelf {{ patchelf }}.*
  run:
    - libstdcxx-ng
    - libxcrypt  # the Python.h of 3.10 and before includes its crypt.h
    - pcre >=8.41,<9

test:
  requires:
    - cntk-compiler {{ period_compiler }}.*
    - python {{ catalog.defaults.python }}.*
  files:
    - twice.i
    - test_wrap.sh
  commands:
    - sh test_wrap.sh "$PREFIX"

about:
  license: GPL-3.0-or-later
  summary: SWIG 3.0.10, which generates CNTK's Python bindings
