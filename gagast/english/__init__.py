"""English words: their spelling, syllables and rhymes."""
