"""A saved page -> its article, pictures and fact-check markup."""
