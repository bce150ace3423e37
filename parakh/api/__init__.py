"""`parakh.Workspace`, put together from one class for each family of commands."""
