"""Properties of a model that hold for every row."""
