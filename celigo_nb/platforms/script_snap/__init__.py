"""SnapLogic's Script Snap."""
