# A GRU learns the parity of up to 20 bits, and is tested on 21 to 60. The data is generated.
data:
  generator:
    parity: {rows: 2000, max_length: 20, test_length: 60}

model:
  inputs:
    - columns: bits
  trunk:
    - gru: 8
  heads:
    - target: parity
      task: binary

optimizer:
  lr: 0.02
  clip_norm: 1

train:
  epochs: 200
  batch_size: 16
  goal: 1e-5

resources:
  threads: 1
