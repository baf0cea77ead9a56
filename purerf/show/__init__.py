"""Models as text and as drawings."""
