"""Save and load models as JSON."""
