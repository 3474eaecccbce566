# Optimus 5-Prime (Sample et al. 2019) predicts a 5' UTR's mean ribosome load from its bases.
# It takes a CSV file with the columns `utr` and `rl`, such as GEO's GSM3130435:
#   reprise submit examples/utr-cnn.yaml data.train=mpra_u.csv -f
data:
  train: mpra_u.csv
  validation_fraction: 0.05
  test_fraction: 0.05

model:
  inputs:
    - columns: utr
      alphabet: {letters: ACGT, length: 50}
  trunk:
    - conv: {filters: 120, kernel: 8}
    - relu
    - conv: {filters: 120, kernel: 8}
    - relu
    - conv: {filters: 120, kernel: 8}
    - relu
    - flatten
    - dense: 40
    - relu
    - dropout: 0.2
  heads:
    - target: rl
      task: regression
      metrics: [r2, pearson, spearman]

optimizer:
  algorithm: adam
  lr: 1e-3
  schedule: cosine

train:
  epochs: 10
  batch_size: 128
