"""Translation into English and back, and the gate that checks it."""
