"""Questions about a model or a data set, as pure functions."""
