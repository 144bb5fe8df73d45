from placing import DEPENDENCIES, NOTICES, place

place(NOTICES, "licence/*.dist-info/LICENSE.txt")
place(DEPENDENCIES, "wheel/cntk/libs/mklml.dll", "wheel/cntk/libs/libiomp5md.dll")
