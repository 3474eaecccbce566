"""Prints fastText's time to an accuracy on TREC: python fasttext_job.py FOLDER ACCURACY."""

import re
import sys
import tempfile
import time
from pathlib import Path

import fasttext

with tempfile.TemporaryDirectory() as scratch:
    train, test = (Path(scratch) / name for name in ("train_5500.label", "TREC_10.label"))
    for file in (train, test):
        text = (Path(sys.argv[1]) / file.name).read_text("latin1")
        file.write_text(re.sub(r"(?m)^(\w+):\S+", r"__label__\1", text))
    for epochs in (3, 5, 10, 25, 50):
        began = time.perf_counter()
        model = fasttext.train_supervised(
            str(train),
            epoch=epochs,
            lr=0.5,
            wordNgrams=2,
            dim=16,
            bucket=100_000,
            thread=1,
            verbose=0,
        )
        seconds, accuracy = time.perf_counter() - began, model.test(str(test))[1]
        if accuracy >= float(sys.argv[2]):
            break
    print(seconds, accuracy)
