"""What the users of CNTK's other languages are told. The packages bring only its Python."""

BRAINSCRIPT = (
    "BrainScript is run by the `cntk` program, which only a build of CNTK's source has. "
    "`cntk-env source configure-args` prepares that build, and `cntk-env source link` puts its "
    "program on PATH; docs/source.md has the steps. A model that BrainScript has trained needs no "
    "build: `cntk.load_model` and `cntk-env model export` read it"
)
DOTNET = (
    "CNTK for .NET is not served. `cntk-env model export` converts its models for ONNX Runtime, "
    "which has a .NET package; docs/models.md has a C# example"
)
