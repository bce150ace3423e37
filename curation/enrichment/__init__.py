"""Topics, places, normalised text, and what pictures give away."""
