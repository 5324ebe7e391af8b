"""Sets of similar-performing actions in finite Markov decision processes."""

__version__ = "0.1.0"
