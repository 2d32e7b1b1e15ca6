"""The lessons as written: their source, their cells, and the exercises in them."""
