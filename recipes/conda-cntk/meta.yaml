package:
  name: conda-cntk
  version: "{{ tool_version }}"

build:
  number: {{ build_number }}
  string: h{{ build_key }}_{{ build_number }}
  noarch: python
  script:
    - cp "$RECIPE_DIR/conda_cntk.py" "$SP_DIR"
    - info=$SP_DIR/conda_cntk-$PKG_VERSION.dist-info
    - mkdir "$info"
    - printf '%s\n' 'Metadata-Version:'' 2.1' 'Name:'' conda-cntk' 'Version:'" $PKG_VERSION" >"$info/METADATA"
    - printf '%s\n' '[conda]' 'conda-cntk = conda_cntk' >"$info/entry_points.txt"

# cntk-env brings its own Python, so the plugin adds no requirement to conda's environment.
requirements:
  host:
    - python {{ tool_python }}.*
  run:
    - python >=3.9
    - conda >=23.11
    - cntk-env

test:
  commands:
    - python -m conda cntk --version | grep "cntk-env"
    - python -m conda doctor --list | grep cntk

about:
  license: MIT
  summary: conda cntk, and CNTK's checks in conda doctor
