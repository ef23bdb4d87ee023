"""What the course needs: its sample data and its exercises."""
