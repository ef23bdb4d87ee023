"""Every field of a flow, an export and an import, as simulated, without effect on records, or not simulated."""
