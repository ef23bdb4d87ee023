"""Works out a run's findings. Their words are in flows/findings.py."""
