# A GRU learns the parity of up to 10 bits, and is tested on 11 to 50. The data is generated.
data:
  generator:
    parity: {rows: 2000, max_length: 10, test_length: 50}

model:
  inputs:
    - columns: bits
  trunk:
    - gru: 8
  heads:
    - target: parity
      task: binary

optimizer:
  lr: 0.01
  clip_norm: 1

train:
  epochs: 200
  batch_size: 16
  goal: 1e-5

resources:
  threads: 1
