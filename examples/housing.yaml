# Predicts house prices in California's 1990 census districts.
# The data is housing/housing.csv in github.com/ageron/data:
#   reprise submit examples/housing.yaml data.train=housing.csv -f
data:
  train: housing.csv

model:
  inputs:
    - name: numbers
      columns: [longitude, latitude, housing_median_age, total_rooms, total_bedrooms, population,
                households, median_income]
    - columns: ocean_proximity
      category:
  trunk:
    - dense: 128
    - relu
    - dense: 128
    - relu
    - dense: 64
    - relu
  heads:
    - target: median_house_value
      task: regression

optimizer:
  algorithm: adamw
  lr: 3e-3
  weight_decay: 0.05
  schedule: cosine

train:
  epochs: 60
  batch_size: 64
