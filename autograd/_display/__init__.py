"""Code shared by all text, pictures and web pages: names, numbers, formulas, colours, fonts and files."""

from autograd._display.console import allow_symbols

allow_symbols()
