from placing import DEPENDENCIES, IS_FOR_WINDOWS, NOTICES, RECIPE, place

pattern = "cu{}64_*.dll" if IS_FOR_WINDOWS else "libcu{}.so.*"
for name in ("dart", "blas", "rand", "sparse"):
    place(DEPENDENCIES, "wheel/cntk/libs/" + pattern.format(name))
place(NOTICES, "licence/*.dist-info/License.txt", RECIPE / "NOTICE")
