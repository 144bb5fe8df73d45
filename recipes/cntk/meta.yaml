{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set release = catalog.releases[cntk_release] %}
{% set interpreter = catalog.pythons[python] %}
{% set wheel = release.wheels[target_platform][interpreter.wheel] %}
{% set own_patches = ["keep-path"] %}  # [linux]
{% set own_patches = ["find-dlls"] %}  # [win]
{% set patches = release.patches + own_patches + ["integer-data", "no-pip-import", "draw-with-pydot", "slice-steps", "share-rows"] + interpreter.get("patches", []) %}
{% set requires = interpreter.requires %}  # [linux]
{% set requires = ["numpy >=1.16,<1.20", "scipy >=1.2"] + (["enum34"] if python == "2.7" else []) %}  # [win]

package:
  name: cntk
  version: "{{ cntk_release }}"

source:
  - url: "{{ source_cache }}/{{ wheel.file }}"
    sha256: {{ wheel.sha256 }}
    folder: wheel
  - path: "{{ inputs_source }}/runtime/python"
    folder: guards
  - path: "{{ inputs_source }}/runtime/startup"
    folder: startup
  - path: "{{ inputs_source }}/runtime/extension"
    folder: extension
  - path: "{{ inputs_source }}/recipes/shared"
    folder: shared

build:
  number: {{ build_number }}
  script: PYTHONPATH=shared "$SYS_PYTHON" "$RECIPE_DIR/build.py"
  string: py{{ python | replace(".", "") }}_h{{ build_key }}_r{{ build_number }}
  # adapt_extension.sh sets the RUNPATH itself.
  binary_relocation: false
  detect_binary_files_with_prefix: false
  ignore_run_exports:
    - numpy
  skip_compile_pyc:  # [win]
    - "*.py"  # [win]
  script_env:
    - PYTHON_VERSION={{ python }}
    - PATCHES={{ patches | join(" ") }}
{% for requirement in requires if requirement.startswith("numpy") %}
    - NUMPY={{ requirement }}
{% endfor %}

requirements:
  build:
{% if interpreter.wheel == python %}
    - binutils_impl_linux-64  # [linux]
    - sysroot_linux-64 {{ c_stdlib_version }}.*  # [linux]
{% else %}
    - {{ compiler("c") }}
    - {{ stdlib("c") }}
{% endif %}
    - patchelf {{ patchelf }}.*  # [linux]
  host:
    - python {{ python }}.*  # [linux]
{% if interpreter.wheel != python %}
    - python_abi {{ python }}.* *_{{ interpreter.abi }}
    - numpy >=2  # for its headers, which check_layout.c compares
{% endif %}
  run:
    - python {{ python }}.*
    - libcntk {{ cntk_release }}.*
{% for requirement in requires %}
    - {{ requirement }}
{% endfor %}
{% if interpreter.wheel == python %}
  run_constrained:
    # Keras 2.4 dropped the CNTK backend, and earlier ones cannot load a model with h5py 3.
    - keras <2.4
    - h5py <3
{% endif %}

test:
  files:
    - test_import.py
  commands:
    - test -z "$(env -i "$PREFIX/bin/python" -c 'import cntk' 2>&1)"  # [linux]
    - env -i PKG_VERSION="$PKG_VERSION" "$PREFIX/bin/python" test_import.py  # [linux]
    - python test_import.py  # [win]

about:
  home: https://github.com/microsoft/CNTK
  license: MIT
  summary: The Microsoft Cognitive Toolkit's Python package, the same for CPU and GPU

extra:
  unpack:
    wheel:
      - "cntk/[!l]*"
      - "cntk/l[!i]*" # all but libs
      - cntk-*.dist-info/*
      - _cntk_py*
