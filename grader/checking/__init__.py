"""What an exercise and a verdict are, and how one check runs. No user interface."""
