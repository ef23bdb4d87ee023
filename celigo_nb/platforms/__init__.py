"""The script steps of other platforms, each run to the same `Run` as a flow."""
