"""The search for feature-consistent policies."""
