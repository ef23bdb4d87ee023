"""The platform as a script sees it: `integrator-api`, and the scripts that are called from outside a flow."""
