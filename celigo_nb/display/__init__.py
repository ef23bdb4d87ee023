"""How results and flows display: as static views (blocks.py, templates/), and in the explorer (explorer/)."""
