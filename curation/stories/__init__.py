"""Links the rewordings, translations and transliterations of one story."""
