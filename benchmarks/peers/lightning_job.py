"""Fashion-MNIST's MLP as a Lightning script with MLflow: python lightning_job.py DATA STORE."""

import gzip
import sys
from pathlib import Path
from typing import Any

import lightning
import numpy as np
import torch
from lightning.pytorch.loggers import MLFlowLogger
from torch import Tensor, nn
from torch.utils.data import DataLoader

DATA, STORE = Path(sys.argv[1]), sys.argv[2]


def batches(part: str) -> Any:
    """Ready-made batches, which are faster than collating rows."""

    def read(name: str, offset: int) -> Tensor:
        data = gzip.decompress((DATA / f"{part}-{name}-ubyte.gz").read_bytes())
        return torch.tensor(np.frombuffer(data, np.uint8, offset=offset))

    x, y = read("images-idx3", 16).view(-1, 784), read("labels-idx1", 8)
    return list(zip(x.split(128), y.long().split(128), strict=True))


class Mlp(lightning.LightningModule):
    def __init__(self) -> None:
        super().__init__()
        hidden = [nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 128), nn.ReLU()]
        self.net = nn.Sequential(*hidden, nn.Linear(128, 10))

    def measure(self, split: str, x: Tensor, y: Tensor) -> Tensor:
        logits = self.net(x.float().sub_(73).div_(90))
        loss = nn.functional.cross_entropy(logits, y)
        accuracy = (logits.argmax(1) == y).float().mean()
        self.log_dict({f"{split}/loss": loss, f"{split}/accuracy": accuracy})
        return loss

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        return self.measure("train", *batch)

    def validation_step(self, batch: tuple[Tensor, Tensor]) -> None:
        self.measure("val", *batch)

    def test_step(self, batch: tuple[Tensor, Tensor]) -> None:
        self.measure("test", *batch)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), 1e-3, fused=True)


# Lightning's default stores every 50th step, where Reprise stores each.
logger = MLFlowLogger(tracking_uri=f"sqlite:///{STORE}/mlflow.db", artifact_location=STORE)
trainer = lightning.Trainer(
    max_epochs=3, logger=logger, default_root_dir=STORE, enable_progress_bar=False
)
model, known = Mlp(), batches("train")
held = len(known) // 10
trainer.fit(model, DataLoader(known[held:], None, True), DataLoader(known[:held], None))
trainer.test(model, DataLoader(batches("t10k"), None))
