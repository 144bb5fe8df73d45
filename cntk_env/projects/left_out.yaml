# What a project may list that is never installed, by the reason. Each name is a regular expression.
# The packages that the stack itself depends on are left out too.
our stack supplies it:
  [cntk(-.*)?, libcntk, python, pip, setuptools, wheel, distribute, pkg-resources, numpy(-base)?, scipy,
   ipykernel, enum34, mkl.*, blas, intel-openmp, icc-rt, tbb, openmpi, mpi, msmpi, cuda.*, cudnn,
   nccl, libgcc.*, libstdcxx.*, libgfortran.*, -libgcc-mutex, -openmp-mutex, libedit, sqlite]
it is only for Windows:
  [pywin32.*, pypiwin32, pywinpty, winpty, wincertstore, win-inet-pton, win-unicode-console, comtypes]
it is part of conda's own set-up on Windows:
  [vc, vc14-runtime, vs20\d\d-runtime, ucrt, m2w64-.*, m2-.*, msys2-.*, menuinst, console-shortcut,
   powershell-shortcut]
it belongs to a base environment:
  [anaconda.*, -anaconda-depends, conda(-.*)?, navigator-updater]
