"""One file for each model, holding only what is its own. data/models.toml gives them their names."""
