# The recipes' variables. For each build, cntk-env sets these from the request and the catalog.
cntk_release: ["2.7"]
python: ["3.6"]
device: [cpu]
cuda: ["10.0"]

# The private Python of the cntk-env package. The tests of native packages load them from it too.
tool_python: ["3.12"]

# What we compile must run wherever conda-forge's own packages do: glibc 2.17.
c_compiler: [gcc]
c_compiler_version: ["12"]
cxx_compiler: [gxx]
cxx_compiler_version: ["12"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.17"]
patchelf: ["0.19"] # the first with --clear-execstack

# The compiler for CNTK's own source, which relies on what the headers of its time include.
period_compiler: ["7.5"]

onednn_build: ["3.12.1 omp_h83de36e_0"] # the last for glibc 2.17

# cntk-env sets these too. Recipes name no download address: their inputs are fetched by
# name, through pip and conda, into the source cache.
package_name: [numpy] # for the recipes that make more than one
source_cache: ["file:///source-cache"]
tool_source: ["../../cntk_env"]
inputs_source: ["../.."]
tool_version: ["0"]
build_key: ["00000000"]
build_number: ["0"]
