# What a researcher would otherwise write a whole job with.
channels: [conda-forge, nodefaults]
dependencies:
  - pytorch=*=cpu_mkl*
  - lightning
  - mlflow
  - pandas
  - fasttext
