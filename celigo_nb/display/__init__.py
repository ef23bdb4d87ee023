"""How results and flows display in a notebook."""
