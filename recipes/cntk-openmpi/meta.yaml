package:
  name: cntk-openmpi
  version: "4.1.6"

source:
  - path: "{{ inputs_source }}/runtime/mpi_bridge"
    folder: mpi_bridge

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  # build.sh sets each RUNPATH itself.
  binary_relocation: false
  detect_binary_files_with_prefix: false

requirements:
  build:
    - {{ compiler("c") }}
    - {{ stdlib("c") }}
  host:
    - openmpi >=4.1.6,<4.2
  run:
    - openmpi >=4.1.6,<4.2

test:
  requires:
    - python {{ tool_python }}.*
  files:
    - test_ranks.py
  commands:
    # With no PATH there is no ssh to find.
    - env -i "$PREFIX/bin/mpiexec" --allow-run-as-root --oversubscribe -n 2 "$PREFIX/bin/python" test_ranks.py 2
    - env -i "$PREFIX/bin/python" test_ranks.py 1

about:
  license: MIT
  summary: The sonames of Open MPI 1.10 that CNTK links, bridged to a maintained Open MPI
