"""Prints the seconds and peak MB of reading a table into tensors: pandas_read.py FILE ENGINE."""

import resource
import sys
import time

import pandas
import torch

began = time.perf_counter()
names = pandas.read_csv(sys.argv[1], nrows=0).columns
types = {name: "category" if name == "label" else "float32" for name in names}
table = pandas.read_csv(sys.argv[1], dtype=types, engine=sys.argv[2])
labels = torch.tensor(table.pop("label").cat.codes.to_numpy())
numbers = torch.from_numpy(table.to_numpy())
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
