"""The values that a Script Snap's settings take."""

LANGUAGES = {"javascript": "JavaScript", "python": "Python", "ruby": "Ruby"}
MODES = ("validate_and_execute", "execute_only", "disabled")
