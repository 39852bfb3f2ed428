"""The rules that fit words to a tune, each written once."""
