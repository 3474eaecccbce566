# Trains a new head on the frozen tower of a run of utr-multitask.yaml. It takes a CSV file with the
# columns `utr` and `rl`:
#   reprise submit examples/utr-finetune.yaml data.train=mpra_v.csv -f
# A file that the tower was trained on splits as it did there, so its held-out rows stay unseen.
data:
  train: mpra_v.csv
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
    - name: rl
      target: rl
      task: regression
      layers:
        - gru: {units: 80, layers: 2}
        - global_pool: last
      metrics: [r2, pearson, spearman]
  transfer:
    - run: utr-multitask
      layers: tower
  freeze:
    - layers: tower

optimizer:
  algorithm:
    amsgrad: {beta1: 0.9, beta2: 0.98, eps: 1e-9}
  weight_decay: 1e-4
  lr: 0.25
  schedule:
    noam: {d_model: 128, warmup: 20, patience: 30, max_delta: 1024}

train:
  epochs: 3
  batch_size: 32
