"""The annotation tables in the store. Each module holds all the SQL of one table."""
