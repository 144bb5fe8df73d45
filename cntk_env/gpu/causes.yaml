# What a verdict says for each cause, and its command to paste, which may differ by platform.
# verdict.py decides on the cause, and fills the braces in.
native:
  message: "{card}"
compiled:
  message: >-
    {card} is newer than CUDA {release.cuda}. It runs only by just-in-time compilation, which can
    take half an hour the first time and can give wrong numbers, so verify them against the CPU
compiled/bridge:
  message: >-
    {card} is newer than CUDA {release.cuda}, parts of whose cuBLAS and cuDNN cannot load on it. It runs
    only by just-in-time compilation, and may fail or give wrong numbers. With driver
    {bridge.minimum_driver} or later, CNTK can use CUDA {bridge.cuda} instead
other-release:
  message: >-
    {card} is too new for CNTK {release.name}'s CUDA {release.cuda} (CUBLAS failure 13);
    use CNTK {other}
  fix: &other_release cntk-env create --gpu --cntk {other} -n cntk-{other}
too-old:
  message: >-
    {card} is unsupported: CNTK with CUDA {release.cuda} needs {release.oldest_capability} or later
driver-stuck:
  message: the NVIDIA driver {driver.failure}; it needs reloading, or a reboot
  fix: {linux-64: sudo dmesg | grep -i -e nvrm -e xid, win-64: "eventvwr /c:System"}
driver-mismatch:
  message: >-
    the NVIDIA kernel module{module} and the driver's libraries are of different versions, as after
    an upgrade without a reboot
  fix: {linux-64: sudo reboot, win-64: shutdown /r}
container:
  message: this container was started without the GPU, or without its compute capability
  fix: docker run --gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility IMAGE
no-driver:
  message:
    linux-64: no NVIDIA driver is installed (no libcuda.so.1)
    win-64: no NVIDIA driver is installed (no nvcuda.dll)
  fix: &install_driver
    linux-64: sudo apt install nvidia-driver
    win-64: start https://www.nvidia.com/drivers
no-driver/nvml:
  message:
    linux-64: no NVIDIA driver is installed (no libnvidia-ml.so.1)
    win-64: no NVIDIA driver is installed (no nvml.dll in System32 or NVIDIA Corporation\NVSMI)
  fix: *install_driver
driver-not-loaded:
  message: the NVIDIA kernel module is not loaded
  fix: {linux-64: sudo modprobe nvidia, win-64: devmgmt.msc}
no-permission:
  message: this user may not open the GPU
  fix: {linux-64: ls -l /dev/nvidia*, win-64: devmgmt.msc}
driver-old:
  message: >-
    the NVIDIA driver {driver.version} is below {release.minimum_driver}, which CNTK {release.name}
    needs; upgrade it
  fix: *install_driver
driver-old/other-release:
  message: >-
    the NVIDIA driver {driver.version} is below {release.minimum_driver}, which CNTK {release.name}
    needs; upgrade it, or use CNTK {other}
  fix: *other_release
driver-old/bridged:
  message: >-
    the NVIDIA driver {driver.version} is below {release.minimum_driver}, which CUDA {release.cuda} needs
  fix: *install_driver
driver-error:
  message: >-
    the NVIDIA driver does not start (NVML error {driver.nvml_status},
    CUDA error {driver.cuda_status})
  fix: nvidia-smi
hidden:
  message: every GPU is hidden on purpose, by CUDA_VISIBLE_DEVICES={driver.visible_devices!r}
  fix: {linux-64: unset CUDA_VISIBLE_DEVICES, win-64: set "CUDA_VISIBLE_DEVICES="}
no-card:
  message: the NVIDIA driver finds no GPU
  fix: nvidia-smi

# Where the driver belongs to another system, these causes get other advice.
places:
  wsl:
    causes: [driver-stuck, driver-mismatch, no-driver, no-driver/nvml, driver-not-loaded, driver-old]
    advice: >-
      WSL2 gets its driver from Windows: install NVIDIA's newest there, install none in Linux, and
      restart WSL2
    fix: wsl.exe --shutdown
  kubernetes:
    causes: [container, driver-stuck, driver-mismatch, no-driver/nvml, driver-not-loaded, driver-old]
    advice: >-
      A pod gets the node's driver only if its resource limits ask for nvidia.com/gpu. On GKE, the
      node pool's gpu-driver-version sets which driver that is
    fix: kubectl describe pod "$HOSTNAME"
