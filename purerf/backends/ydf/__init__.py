"""YDF, which purerf tests through its predictions. It has no reader for YDF's models."""
