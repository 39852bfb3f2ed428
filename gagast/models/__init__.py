"""The translation model, and the interface that the search uses."""
