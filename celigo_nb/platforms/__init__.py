"""The script steps of other platforms, each run to the same `Run` as a flow."""

# Here, so that the magics can offer them without importing the rest.
SNAP_LANGUAGES = {"javascript": "JavaScript", "python": "Python", "ruby": "Ruby"}
SNAP_MODES = ("validate_and_execute", "execute_only", "disabled")
