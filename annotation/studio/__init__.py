"""Label Studio: its server, accounts, projects and uploads."""
