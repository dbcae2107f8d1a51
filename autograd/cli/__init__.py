"""The chainrule command."""

from autograd.cli.command import main

__all__ = ["main"]
