"""Run scalar code on whole batches: trace it on one row, and replay its graph on NumPy arrays."""

from autograd.batching.batched import Batched, batched
from autograd.batching.tracing import TraceError

__all__ = ["Batched", "TraceError", "batched"]
