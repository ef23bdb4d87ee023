"""`Workspace` and `Run`, and what they do: running, retries, the routing lab, `integrator-api` and cases."""
