"""Beam search and sampling. Nothing here knows Mandarin."""
