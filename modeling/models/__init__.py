"""One file for each model, holding only what is its own. runs/data/models.toml gives them their names."""
