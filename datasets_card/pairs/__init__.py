"""The configs that pair each fake row with a real one: `balanced` and `fair`."""
