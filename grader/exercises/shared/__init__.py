"""What the exercises and playthings of several lessons share."""
