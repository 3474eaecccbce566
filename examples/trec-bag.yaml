# Sorts questions into six classes from the mean embedding of their words and word pairs.
# The data is Li and Roth's (cogcomp.seas.upenn.edu/Data/QA/QC):
#   reprise submit examples/trec-bag.yaml data.train=train_5500.label data.test=TREC_10.label -f
#   reprise predict trec-bag questions.txt data.pattern='(?P<question>.*)'
data:
  train: train_5500.label
  encoding: latin1
  pattern: '(?P<label>\w+):\S+ (?P<question>.*)'

model:
  inputs:
    - columns: question
      text: {ngrams: 2, buckets: 100000}
      layers:
        - bag: 16
          init: {uniform: 0.01}
  heads:
    - target: label
      task: classification
      metrics: [accuracy, macro_f1]

optimizer:
  algorithm: adagrad
  lr: 0.3

train:
  epochs: 3
  batch_size: 16
