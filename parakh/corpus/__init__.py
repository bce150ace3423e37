"""The ground floor: the item, the store, Indic-safe text, settings and the step runner."""
