"""The kernel's side of the run explorer. The view is in labextension/src/widgets/explorer/."""
