"""Trains the finder and the reader. Run it through `models/train`."""
