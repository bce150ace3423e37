"""Between items and Label Studio: the server, its projects, votes, agreement and adjudication."""
