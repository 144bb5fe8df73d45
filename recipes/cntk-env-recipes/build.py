from placing import PREFIX, place

place(PREFIX / "share/cntk", "inputs/conda_build_config.yaml", "inputs/recipes", "inputs/runtime")
