"""The routing lab: try a router's rules on the records that reached it in a run."""
