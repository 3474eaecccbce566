# MTtrans: one tower of convolutions serves two assays of ribosome load, each with a head of its
# own. It takes two CSV files with the columns `utr` and `rl`, such as GEO's GSM3130435 (random
# 50-mers) and GSM4084997 (25 to 100 bases):
#   reprise submit examples/utr-multitask.yaml 'data.train=[mpra_u.csv, mpra_v.csv]' -f
data:
  train: [mpra_u.csv, mpra_v.csv]
  validation_fraction: 0.05
  test_fraction: 0.05

model:
  inputs:
    - name: tower
      columns: utr
      alphabet: {letters: ACGT, length: 105, padding: left}
      layers:
        - one_hot
        - conv: {filters: 128, kernel: 3}
        - batch_norm
        - mish
        - conv: {filters: 256, kernel: 3}
        - batch_norm
        - mish
        - conv: {filters: 256, kernel: 3}
        - batch_norm
        - mish
        - conv: {filters: 256, kernel: 3, stride: 3}
        - batch_norm
        - mish
  heads:
    - name: fixed
      target: rl
      file: 1
      task: regression
      layers:
        - gru: {units: 80, layers: 2}
        - global_pool: last
      metrics: [r2, pearson, spearman]
    - name: varied
      target: rl
      file: 2
      task: regression
      layers:
        - gru: {units: 80, layers: 2}
        - global_pool: last
      metrics: [r2, pearson, spearman]

optimizer:
  algorithm:
    amsgrad: {beta1: 0.9, beta2: 0.98, eps: 1e-9}
  weight_decay: 1e-4
  lr: 0.25
  schedule:
    noam: {d_model: 128, warmup: 20, patience: 30, max_delta: 1024}

train:
  epochs: 4
  batch_size: 32
