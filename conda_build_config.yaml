# The variants of the recipes. `cntk-env channel build` picks one value of each for a build.
# The releases and Pythons are those of recipes/catalog.yaml; a test keeps the two in step.
cntk_release: ["2.7", "2.6", "2.5.1"]
python: ["3.6", "3.5", "2.7", "3.10", "3.11"]
device: [cpu, gpu]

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

# Set for each build by cntk-env. Recipes name no download address: their inputs are fetched by
# name, through pip and conda, into the source cache.
package_name: [numpy] # for the recipes that make more than one
source_cache: ["file:///source-cache"]
tool_source: ["../../cntk_env"]
tool_version: ["0.1.0"]
build_key: ["00000000"]
build_number: ["0"]
