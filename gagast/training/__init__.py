"""From raw text to a model folder."""
