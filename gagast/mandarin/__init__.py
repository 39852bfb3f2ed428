"""Mandarin: characters, readings, tones, words and rhyme classes."""
