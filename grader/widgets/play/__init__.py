"""Things to play with. Each sends real requests to a practice account of its own."""
