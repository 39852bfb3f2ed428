"""Reading and writing scores. Nothing outside this folder knows a file format."""
