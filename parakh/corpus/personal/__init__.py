"""Personal details in text: finding them, and putting a mark or a pseudonym in their place."""
