# What a researcher would otherwise write a sweep with.
channels: [conda-forge, nodefaults]
dependencies:
  - pytorch=*=cpu_mkl*
  - numpy
  - optuna
