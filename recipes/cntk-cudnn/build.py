from placing import DEPENDENCIES, IS_FOR_WINDOWS, NOTICES, RECIPE, place

place(DEPENDENCIES, "wheel/cntk/libs/" + ("cudnn64_7.dll" if IS_FOR_WINDOWS else "libcudnn.so.7"))
place(NOTICES, "licence/*.dist-info/License.txt", RECIPE / "NOTICE")
