"""Takes: performances recorded from the pads, kept in slots, and played again."""
